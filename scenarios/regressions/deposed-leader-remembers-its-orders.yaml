description: A deposed leader must forget the deletions that it had ordered.
duration: 1m
format: 1
failure:
  seed: 1
  check: liveness/replicas-known
  detail: "54m0s after the faults ended, master-3 does not know that worker-1 has blk_1073741825 of /files-1/1-f"
  probes: [hdfs.namenode-elected, hdfs.excess-trimmed]
cluster: {racks: 1, workers-per-rack: 4}
workload:
  - files:
      ops: [setup 1 write f 6KiB, 5s 1 setrep f 1, 8.5s 1 setrep f 3]
faults:
  - {when: hdfs.excess-trimmed, partition: here, for: 16s}
