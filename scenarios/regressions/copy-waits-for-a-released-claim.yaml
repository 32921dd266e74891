description: A copy that waits for the sweeper must notice that it has finished.
duration: 4m36s
format: 1
failure:
  seed: 2799
  check: liveness/replication-restored
  detail: "16m0s after the faults ended, blk_1073741826 of /files-1/3-f2 has 2 good replicas, and should have 3"
  probes: [hdfs.copy-ordered]
cluster: {racks: 2, workers-per-rack: 2, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.client-write-packet-size: 512
  dfs.client.socket-timeout: 10s
  dfs.datanode.small-block.size: 0
  dfs.namenode.lease-hard-limit-sec: 1m
workload:
  - files:
      ops:
        - 3m11.747s 3 read f2
        - 3m14.022s 3 write f2 2332B
        - 3m31.29s 3 truncate f2 396B
faults:
  - {at: 2m27.094s, when: hdfs.replica-finalized, disk-stall: here-rack, for: 1m28.239s}
