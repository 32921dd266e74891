description: A block is allocated but reaches no DataNode, and the leader changes before its lease is recovered.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.namenode.lease-hard-limit-sec: 30s, dfs.blocksize: 1KiB}
workload:
  - files:
      ops:
        - 1s 1 write f 1500 abandon
        - 1s 2 write g 3000 flush
        - 3m 1 read f
faults:
  - {when: hdfs.block-added, partition: clients, for: 2m}
  - {at: 10s, crash: namenode-leader, for: 5s}
expect: {blocks-lost: 0}
