description: A map's output is lost while there are more reduces than containers.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 4KiB, sim.task.bytes-per-second: 4KiB, yarn.nodemanager.resource.cpu-vcores: 1}
workload:
  - wordcount: {size: 12KiB, reducers: 9}
faults:
  - {when: job.fetching, wipe: worker-1, for: 1s}
expect: {jobs-failed: 0, maps-rerun: ">= 1", longest-job: 1m}
