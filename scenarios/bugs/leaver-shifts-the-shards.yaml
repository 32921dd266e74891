description: Several holders of each group are decommissioned at once, while a node may copy only one shard at a time.
cluster: {racks: 4, workers-per-rack: 3}
settings: {dfs.blocksize: 2KiB, dfs.namenode.replication.max-streams: 1}
workload:
  - files:
      coding: RS-6-3-1k
      ops:
        - setup 1 write f 48KiB
faults:
  - {at: 1s, decommission: {node: rack-1, stay: true}}
expect: {blocks-lost: 0}
