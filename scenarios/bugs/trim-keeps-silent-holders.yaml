description: A block's holders are given up, come back for a moment, and then lose their disks.
cluster: {racks: 2, workers-per-rack: 2}
settings: {dfs.blocksize: 1KiB, dfs.replication: 2, dfs.namenode.dead.datanode.interval: 20s}
workload:
  - files:
      ops:
        - setup 1 write f 40KiB
faults:
  - {at: 1s, crash: rack-1, for: 40s}
  - {at: 43s, wipe: rack-1, for: 1m}
expect: {blocks-lost: 0}
