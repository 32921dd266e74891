description: A replica must not be deleted in favour of one that has rotted unnoticed.
duration: 3m2s
format: 1
failure:
  seed: 1052449260
  check: blocks-held
  detail: "no disk has blk_1073741827 of /wordcount-3/input (stamp 1003, 4096 bytes), and no fault destroyed its last copy"
  probes: [hdfs.replica-corrupt, hdfs.copy-ordered, hdfs.read-failed-over, hdfs.copy-failed, hdfs.namenode-elected, hdfs.trim-refused]
cluster: {racks: 3, workers-per-rack: 2, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.blocksize: 4096
  dfs.client-write-packet-size: 512
  dfs.datanode.scan.period.hours: 2m
  dfs.namenode.lease-hard-limit-sec: 1m
  dfs.replication: 1
workload:
  - namespace:
      ops:
        - 1.243s 2 rename-f a c/a
  - files:
      ops:
        - setup 2 write f1 10511B
        - 55.385s 1 write f10 6071B
        - 56.174s 3 write f11 1231B
        - 1m21.494s 3 write f11 3537B abandon
  - wordcount: {messy: false, reducers: 3, size: 28411, start: 2m46.536s}
faults:
  - {at: 2m18.864s, disk-errors: {node: rack-3, share: 10%}, for: 1m12.92s}
  - {at: 1m28.701s, when: hdfs.namenode-elected, bit-rot: {node: worker-4, files: 1}}
