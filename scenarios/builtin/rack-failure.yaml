description: A rack loses power while a job runs and clients use files.
cluster: {racks: 3, workers-per-rack: 3, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.blocksize: 16KiB
  dfs.client-write-packet-size: 4KiB
  sim.task.bytes-per-second: 8KiB
workload:
  - wordcount: {size: 512KiB, reducers: 3}
  - files: {clients: 3, preload: 9, operations: 20, size: 1KiB..64KiB}
  - namespace: {clients: 4, operations: 300}
faults:
  - {when: job.maps-done >= 50%, power-off: rack-2, for: 5m}
expect: {converged-within: 10m, blocks-lost: 0, blocks-unavailable: 0, jobs-failed: 0}
