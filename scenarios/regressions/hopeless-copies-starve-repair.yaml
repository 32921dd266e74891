description: Copies of blocks that cannot be saved must not keep other repairs waiting.
duration: 51s
format: 1
failure:
  seed: 3562
  check: liveness/replication-restored
  detail: "14m30s after the faults ended, blk_1073741827 of /wordcount-1/output-1/part-r-00000 has 1 good replicas, and should have 2"
  probes: [hdfs.replica-corrupt, hdfs.read-failed-over, hdfs.copy-ordered, job.attempt-failed, job.tracker-restarted]
cluster: {racks: 1, workers-per-rack: 2, masters: [master-rack-1]}
settings:
  dfs.namenode.lease-hard-limit-sec: 15s
  dfs.namenode.replication.max-streams: 1
workload:
  - wordcount: {messy: false, reducers: 4, size: 9935, start: 35.131s}
  - sort: {messy: true, reducers: 2, size: 16169, start: 1m6.64s}
faults:
  - {when: job.container-started, bit-rot: {node: worker-1, files: 4}}
  - {at: 35.131s, when: job.part-written, wipe: worker-2, for: 5.773s}
