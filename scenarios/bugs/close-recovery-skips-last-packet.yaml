description: The pipeline is reset as its nodes finish the block.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.client-write-packet-size: 512, dfs.client.write.max-packets-in-flight: 1}
workload:
  - files:
      ops:
        - 1s 1 write f 4KiB 1s
        - 1s 1 write g 4KiB 1s
        - 20s 1 read f
faults:
  - {when: hdfs.replica-synced, reset: all}
  - {when: hdfs.packet-received, hit: 49, reset: all}
expect: {blocks-lost: 0}
