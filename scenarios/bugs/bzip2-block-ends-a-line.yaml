description: Splits of a bzip2 file end on and next to line endings, and between CR and LF.
cluster: {racks: 1, workers-per-rack: 3, masters: 1}
workload:
  - sort: {size: 1500, messy: true, bzip2: 7, split: 50, reducers: 1}
