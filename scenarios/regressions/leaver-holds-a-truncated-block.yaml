description: A node is not decommissioned while the NameNode has yet to record a shorter block that was made on it.
duration: 12s
rare-paths: true
format: 1
failure:
  seed: 4550
  check: decommissioned-early
  detail: "worker-3 is decommissioned, and blk_216172782113783858 of /files-1/2-f1 has only 0 other copies"
  probes: [hdfs.shard-decoded, hdfs.copy-ordered]
cluster: {racks: 2, workers-per-rack: 2, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  raft.election-timeout: 2s
workload:
  - files:
      abandon: 0%
      clients: 3
      coding: RS-10-4-1k
      operations: 30
      over: 20s
      preload: 2
      size: 0..4500
      slow: 0%
      snapshots: 0%
      ops:
        - setup 1 write f0 2124B
        - setup 2 write f1 3621B
        - 482ms 1 read f0
        - 484ms 2 truncate f1 1655B
        - 4.565s 3 write f8 2974B
faults:
  - {when: hdfs.shard-decoded, decommission: {node: worker-3, stay: true}, for: 25.291s, optional: true}
  - {when: reply.setservice, disk-stall: here, for: 15.378s}
