description: Splits end at every byte of a delimiter, among empty records and beginnings of delimiters.
cluster: {racks: 1, workers-per-rack: 3, masters: 1}
workload:
  - sort: {size: 600, delimiter: </doc>, split: 7, reducers: 1}
  - sort: {size: 600, delimiter: +++, split: 11, reducers: 1}
