description: A DataNode that can neither write a new replica nor remove it must sweep it up later.
duration: 3m50s
format: 1
failure:
  seed: 100
  check: liveness/garbage-deleted
  detail: "1h0m0s after the faults ended, worker-5 still has blk_1073741832, which is in no file"
  probes: [hdfs.write-failed, hdfs.block-abandoned]
cluster: {racks: 3, workers-per-rack: 2, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.block.replicator.classname: one-rack
  dfs.blockreport.intervalmsec: 20s
  dfs.blocksize: 1024
  dfs.datanode.scan.period.hours: 2m
  dfs.namenode.retrycache.expirytime.millis: 10s
workload:
  - files:
      ops:
        - 2m38.102s 3 read f9
        - 2m38.103s 1 put f20 1761B
        - 2m50.839s 1 write f21 3802B
        - 2m50.841s 1 write f22 272B
        - 3m10.388s 3 read f9
        - 3m37.19s 3 write f26 489B
faults:
  - {at: 3m36.07s, when: hdfs.packet-received, disk-errors: {node: here-rack, share: 30%}}
