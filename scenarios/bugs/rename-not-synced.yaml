description: Every node loses power just after a close.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.replication: 1}
workload:
  - files:
      ops:
        - 1s 1 write f 100KiB
        - 30s 1 read f
faults:
  - {when: hdfs.file-closed, power-off: all, for: 5s}
expect: {blocks-lost: 0}
