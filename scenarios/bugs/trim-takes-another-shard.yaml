description: A shard is rebuilt twice while its holders are dead. They come back, and one shares a rack with the only copy of another shard.
cluster: {racks: 3, workers-per-rack: 4}
settings: {dfs.blocksize: 2KiB, dfs.namenode.dead.datanode.interval: 20s}
workload:
  - files:
      coding: RS-6-3-1k
      ops:
        - setup 1 write f 192KiB
faults:
  - {at: 1s, crash: worker-1, for: 89s}
  - {when: hdfs.shard-rebuilt, after: 5s, crash: here, for: 60s}
expect: {blocks-lost: 0}
