description: A DataNode that starts with two replicas of a block kept the one that had rotted, since the other had once been unreadable.
duration: 21s
format: 1
failure:
  seed: 7007980
  check: blocks-held
  detail: "no disk has blk_1073741825 of /sort-1/input (stamp 1001, 1500 bytes), and no fault destroyed its last copy"
  probes: [hdfs.replica-corrupt, hdfs.read-failed-over, job.attempt-failed, hdfs.copy-ordered, job.tracker-shunned, hdfs.write-failed, hdfs.bad-replica-deleted, hdfs.copy-failed, job.locality-delayed, job.map-output-lost, job.tracker-restarted]
cluster: {racks: 2, workers-per-rack: 2, masters: [rack-1]}
settings:
  dfs.blocksize: 1500
  dfs.client-write-packet-size: 512
  dfs.datanode.data.dir: "a,b"
  dfs.ls.limit: 2
  mapreduce.task.io.sort.factor: 2
  mapreduce.task.io.sort.mb: 2KiB
  sim.task.bytes-per-second: 750
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 3s
workload:
  - sort: {messy: false, priority: low, queue: default, reducers: 7, size: 11043, start: 1.996s}
faults:
  - {when: job.map-spilled, disk-errors: {node: worker-2, share: 30%}, for: 5.926s}
  - {at: 8.027s, when: job.attempt-failed, bit-rot: {node: workers, files: 4}}
  - {at: 13.406s, power-off: workers, for: 683ms}
