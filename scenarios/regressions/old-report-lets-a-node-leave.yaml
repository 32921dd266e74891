description: A node that is cut off from a new leader may hold blocks that an earlier leader moved there.
duration: 2m41s
format: 1
failure:
  seed: 3589028379
  check: decommissioned-early
  detail: "worker-8 is decommissioned, and blk_1073741827 of /sort-1/input has only 2 other copies"
  probes: [hdfs.read-hedged, hdfs.read-failed-over, job.attempt-failed, job.tracker-expired, hdfs.copy-ordered, hdfs.block-moved, hdfs.excess-trimmed, raft.member-retired, raft.snapshot-taken, hdfs.namenode-elected, hdfs.trim-deferred, raft.call-repeated, raft.log-lost, raft.snapshot-installing, raft.member-replaced, hdfs.datanode-dead]
cluster: {racks: 3, workers-per-rack: 3, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.block.replicator.classname: random
  dfs.blocksize: 4096
workload:
  - sort: {messy: true, reducers: 3, size: 32323, start: 1.571s}
faults:
  - {at: 1.571s, when: job.map-done, partition: {node: here-rack, from: workers}}
  - {at: 30.739s, balance: masters}
  - {at: 1m5.93s, remove-master: namenode-leader, for: 79.5ms}
  - {at: 2m9.974s, decommission: {node: rack-3, stay: false}, for: 48.181s}
