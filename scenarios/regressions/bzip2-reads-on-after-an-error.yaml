description: A job whose bzip2 input is lost fails, where it once waited for the block anew at each bit.
duration: 4s
format: 1
failure:
  seed: 5949
  check: liveness/workloads-finish
  detail: "14m30s after the faults ended, 1 clients are still at work"
  probes: [raft.member-retired, raft.snapshot-taken, job.tracker-restarted, hdfs.namenode-elected, raft.call-repeated, hdfs.read-hedged, hdfs.copy-ordered, hdfs.read-failed-over]
cluster: {racks: 1, workers-per-rack: 3, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.client-write-packet-size: 512
  dfs.namenode.lease-hard-limit-sec: 15s
  dfs.namenode.retrycache.expirytime.millis: 10s
  dfs.replication: 4
  raft.election-timeout: 2s
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 3s
  yarn.resourcemanager.scheduler.class: fair
workload:
  - streaming: {bzip2: 1109, combiner: sim-sum, from: hdfs, messy: true, priority: normal, queue: team.a, reducers: 4, size: 13300, split: 765, start: 1.229s, to: bucket}
faults:
  - {at: 724ms, remove-master: namenode-leader, for: 12.184s}
  - {when: raft.member-retired, wipe: worker-1, for: 44.5ms}
  - {at: 2.496s, when: call.setseat, calls: 12, wipe: worker-2, for: 92ms}
  - {when: hdfs.read-hedged, wipe: worker-3, for: 11.236s}
