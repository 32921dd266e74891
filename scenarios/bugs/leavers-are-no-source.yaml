description: All of a block's holders are decommissioned while they are dead, and then come back.
cluster: {racks: 2, workers-per-rack: 3}
settings: {dfs.blocksize: 1KiB, dfs.block.replicator.classname: one-rack, dfs.namenode.dead.datanode.interval: 20s}
workload:
  - files:
      ops:
        - setup 1 write f 20KiB
faults:
  - {at: 1s, crash: rack-1, for: 2m}
  - {at: 40s, decommission: {node: rack-1, stay: true}}
expect: {blocks-lost: 0}
