description: A late release of an attempt whose node was lost must not stop that attempt once it has been adopted again.
duration: 4m39s
format: 1
failure:
  seed: 4179
  check: liveness/jobs-end
  detail: "16m0s after the faults ended, job_1893456203962_0001 is still RUNNING, with 4 of 6 maps and 0 of 3 reduces done"
  probes: [raft.log-lost, job.jobtracker-elected, job.container-adopted, hdfs.namenode-elected, raft.leader-disk-stuck, job.attempt-failed, job.map-output-lost, job.tracker-expired]
cluster: {racks: 1, workers-per-rack: 1, masters: [rack-1, rack-1, rack-1]}
settings:
  dfs.blocksize: 4096
  dfs.client-write-packet-size: 1KiB
  dfs.namenode.lease-hard-limit-sec: 1m
  dfs.namenode.retrycache.expirytime.millis: 10s
  sim.task.bytes-per-second: 2048
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 3s
workload:
  - files:
      ops: []
  - wordcount: {messy: false, reducers: 3, size: 23985, start: 3m23.415s}
faults:
  - {at: 3m23.415s, when: job.map-done, wipe: master-3, for: 42.5ms}
  - {when: job.map-done, hit: 3, after: 198ms, disk-stall: here-rack, for: 1m22.452s}
  - {at: 3m44.18s, pause: namenode-leader, for: 9.359s}
