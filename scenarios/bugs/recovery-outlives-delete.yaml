description: A file is deleted while its last block is being sealed, and then the masters restart.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.namenode.lease-hard-limit-sec: 30s}
workload:
  - files:
      ops:
        - 1s 1 write f 4KiB flush abandon
        - 55s 1 delete f
faults:
  - {at: 2s, hold: {node: all, call: Seal, reply: true, by: 30s}}
  - {at: 90s, crash: masters, for: 1s}
expect: {blocks-lost: 0}
