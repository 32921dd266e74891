description: A map runs a second time, and the output of that attempt too cannot be fetched.
cluster: {racks: 1, workers-per-rack: 5}
settings: {dfs.blocksize: 4KiB, sim.task.bytes-per-second: 4KiB}
workload:
  - wordcount: {size: 8KiB, reducers: 4}
faults:
  - {when: job.container-started, crash: here, for: 2s}
  - {when: job.fetching, partition: {node: worker-1, from: workers}, for: 40s}
  - {when: job.maps-done >= 100%, partition: {node: worker-2, from: workers}, for: 40s}
expect: {jobs-failed: 0, longest-job: 2m}
