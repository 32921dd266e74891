description: A node is given a container that it never hears of, and is then lost.
cluster: {racks: 1, workers-per-rack: 3}
settings: {mapreduce.map.speculative: false, mapreduce.reduce.speculative: false}
workload:
  - wordcount: {size: 12KiB, reducers: 6, start: 2s}
faults:
  - {at: 1s, crash: worker-1, for: 1m}
expect: {jobs-failed: 0, attempts-failed: ">= 1"}
