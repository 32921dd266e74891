description: Map output is damaged on its way to a reduce that fetches it straight to disk.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 8KiB, mapreduce.task.io.sort.mb: 1KiB}
workload:
  - sort: {size: 32KiB, reducers: 2}
faults:
  - {at: 0s, garble: workers}
expect: {attempts-failed: 0, maps-rerun: 0}
