description: A rack loses its disks, and with them three shards of each coded group, while a job runs and clients use files.
cluster: {racks: 3, workers-per-rack: 3, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.blocksize: 8KiB
  dfs.client-write-packet-size: 4KiB
  sim.task.bytes-per-second: 8KiB
workload:
  - wordcount: {size: 256KiB, reducers: 3, coding: RS-6-3-1k}
  - files: {clients: 3, preload: 9, operations: 20, size: 1KiB..96KiB, coding: RS-6-3-1k}
  - namespace: {clients: 2, operations: 100}
faults:
  - {when: job.maps-done >= 50%, wipe: rack-2, for: 5m}
expect: {converged-within: 10m, blocks-lost: 0, blocks-unavailable: 0, jobs-failed: 0}
