description: A chain that loses touch with its job must leave that job's output alone.
duration: 1m14s
format: 1
failure:
  seed: 3589025450
  check: job-output
  detail: "job_1893456047737_0001 failed after all its tasks had succeeded: could not publish the output: stat /index-2/_chain-7f0763d2afa38113/1/part-m-00000: No such file or directory"
  probes: [hdfs.write-failed, hdfs.block-abandoned, raft.log-lost]
cluster: {racks: 2, workers-per-rack: 2, masters: [rack-1, rack-2, rack-1]}
settings:
  ipc.client.failover.timeout: 20s
workload:
  - namespace:
      ops:
        - 34.681s 1 rename-f b/c/c c
  - index: {messy: true, reducers: 7, size: 2306, start: 47.102s}
faults:
  - {at: 1.723s, when: call.Rename, disk-errors: {node: worker-4, disk: 2, share: 2%}, for: 1m6.582s}
  - {at: 44.444s, when: hdfs.block-abandoned, wipe: master-2, for: 3.371s}
  - {at: 47.102s, when: job.part-published, crash: here, for: 33.234s}
