description: The leading masters crash, also in the middle of a job's commit.
cluster: {racks: 2, workers-per-rack: 3}
settings:
  dfs.blocksize: 16KiB
  dfs.client-write-packet-size: 4KiB
  dfs.namenode.checkpoint.txns: 100
  sim.task.bytes-per-second: 4KiB
duration: 2m
workload:
  - wordcount: {size: 512KiB, reducers: 3}
  - files: {clients: 3, operations: 30, size: 1KiB..64KiB, over: 2m}
  - namespace: {clients: 4, operations: 300, over: 2m}
faults:
  - {when: job.maps-done >= 50%, crash: jobtracker-leader, for: 10s}
  - {when: job.part-published, crash: here, for: 10s}
  - {at: 30s, when: raft.log-unsynced, power-off: namenode-leader, for: 5s}
  - {at: 40s, every: 15s..30s, crash: namenode-leader, for: 1s..10s}
expect: {converged-within: 5m, blocks-lost: 0, jobs-failed: 0, operations-failed: 0}
