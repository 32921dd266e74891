description: While a lost shard is rebuilt, one of its sources stalls, is replaced, and answers after all.
cluster: {racks: 1, workers-per-rack: 9}
settings: {dfs.blocksize: 16KiB, dfs.client-write-packet-size: 1KiB, dfs.datanode.data.transfer.bandwidthPerSec: 16KiB, dfs.namenode.dead.datanode.interval: 20s}
workload:
  - files:
      coding: RS-6-3-1k
      ops:
        - setup 1 write f 96KiB
duration: 30s
faults:
  - {at: 1s, wipe: worker-1, for: 1s}
  - {when: hdfs.copy-ordered, disk-stall: [worker-2, worker-3], for: 4s}
expect: {blocks-lost: 0}
