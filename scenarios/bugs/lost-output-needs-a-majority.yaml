description: Map output goes out of reach when only the last of seven reduces needs it.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 4KiB, sim.task.bytes-per-second: 4KiB, yarn.nodemanager.resource.cpu-vcores: 1, mapreduce.map.speculative: false, mapreduce.reduce.speculative: false}
workload:
  - wordcount: {size: 12KiB, reducers: 7}
faults:
  - {when: job.part-written, hit: 4, partition: {node: worker-1, from: workers}, for: 10m}
expect: {jobs-failed: 0, maps-rerun: ">= 1", longest-job: 2m}
