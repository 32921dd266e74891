description: A node misses the end of a write that has been flushed, and then the whole cluster restarts.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.client-write-packet-size: 512}
workload:
  - files:
      ops:
        - 1s 1 write f 4KiB 10s flush
        - 20s 1 setrep f 1
        - 70s 1 read f
faults:
  - {when: hdfs.replica-finalized, crash: here, for: 30s}
  - {at: 40s, crash: all, for: 1s}
expect: {blocks-lost: 0}
