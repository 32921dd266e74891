description: The NameNodes restart while a node that is being decommissioned is down.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 1KiB, dfs.replication: 1}
workload:
  - files:
      ops:
        - setup 1 write f 20KiB
faults:
  - {at: 1s, crash: worker-1, for: 90s}
  - {at: 2s, decommission: {node: worker-1, stay: true}}
  - {at: 3s, crash: masters, for: 1s}
expect: {blocks-lost: 0}
