description: A replica that a leaving node has failed to read stays known as damaged.
duration: 43s
format: 1
failure:
  seed: 4141125746
  check: liveness/replicas-known
  detail: "15m0s after the faults ended, master-1 does not know that worker-1 has blk_1073741834 of /grep-1/input"
  probes: [job.attempt-failed, hdfs.replica-corrupt, hdfs.read-failed-over, job.fetch-failed, hdfs.write-failed, hdfs.block-abandoned, hdfs.decommissioned]
cluster: {racks: 1, workers-per-rack: 3, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.blocksize: 10000
  dfs.client-write-packet-size: 512
  dfs.namenode.lease-hard-limit-sec: 30s
workload:
  - grep: {messy: true, reducers: 2, size: 102582, start: 32.063s}
faults:
  - {at: 1.976s, when: hdfs.replica-synced, decommission: {node: rack-1, stay: true}, for: 7.679s}
  - {when: job.container-started, disk-errors: {node: worker-1, share: 10%}, for: 86.5ms}
