description: A shard is rebuilt twice while its holders are dead. They come back, and one shares a rack with the only copy of another shard.
cluster: {racks: 3, workers-per-rack: 4}
settings: {dfs.blocksize: 2KiB, dfs.namenode.dead.datanode.interval: 20s}
workload:
  - files:
      coding: RS-6-3-1k
      ops:
        - setup 1 write f 192KiB
duration: 90s
faults:
  - {at: 1s, crash: worker-1}
  - {when: hdfs.shard-rebuilt, after: 5s, crash: here}
expect: {blocks-lost: 0}
