description: One coded file is written, cut inside a group, converted to replicas and read.
cluster: {racks: 1, workers-per-rack: 3, masters: 1}
settings: {dfs.blocksize: 2KiB, dfs.client.write.max-packets-in-flight: 1, dfs.datanode.small-block.size: 0}
workload:
  - files:
      coding: XOR-2-1-1k
      ops:
        - 0s 1 write f 4000
        - 0s 1 truncate f 2500
        - 10s 1 convert f replication
        - 10s 1 read f
expect: {blocks-lost: 0}
