description: The last node fails while the others hold more of a chunk than was acknowledged.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.client-write-packet-size: 512}
workload:
  - files:
      ops:
        - 1s 1 write f 450 5s flush
        - 20s 1 read f
faults:
  - {when: hdfs.packet-received, hit: 9, crash: here, for: 1m}
expect: {blocks-lost: 0}
