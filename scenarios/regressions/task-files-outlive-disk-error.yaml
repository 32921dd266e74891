description: A TaskTracker that fails to remove a job's files must try again.
duration: 3m50s
format: 1
failure:
  seed: 99
  check: liveness/task-files-removed
  detail: "58m0s after the faults ended, worker-4 still has the files of job_1893456228413_0001"
  probes: [hdfs.write-failed, hdfs.block-abandoned, hdfs.replica-corrupt, hdfs.copy-ordered, job.attempt-failed, hdfs.bad-replica-deleted]
cluster: {racks: 3, workers-per-rack: 2, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.block.replicator.classname: one-rack
  dfs.blockreport.intervalmsec: 20s
  dfs.blocksize: 1024
  dfs.datanode.scan.period.hours: 2m
  dfs.namenode.dead.datanode.interval: 1m
  dfs.namenode.retrycache.expirytime.millis: 10s
  dfs.replication: 3
  ipc.client.failover.timeout: 20s
  mapreduce.task.io.sort.factor: 100
  mapreduce.task.io.sort.mb: 2KiB
  raft.election-timeout: 2s
  sim.task.bytes-per-second: 5120
  yarn.nodemanager.resource.cpu-vcores: 1
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 1s
workload:
  - files:
      ops:
        - 37.309s 3 put f8 4839B
        - 58.4s 3 put f9 181B
        - 1m0.079s 1 delete f3
        - 1m0.08s 3 delete f2
        - 1m39.467s 3 read f8
        - 1m40.384s 1 put f0 3462B
        - 1m40.385s 1 put f14 4942B
        - 2m4.61s 3 write f9 4191B
        - 2m38.102s 2 write f4 1195B
        - 2m38.102s 2 write f18 1962B
        - 2m38.102s 3 read f9
        - 2m38.103s 1 put f20 1761B
        - 3m10.388s 1 read f0
        - 3m37.19s 3 write f26 489B
        - 3m37.19s 2 write f4 1810B
        - 3m37.191s 3 write f28 3828B
  - sort: {messy: true, reducers: 4, size: 9206, start: 3m47.587s}
faults:
  - {at: 3m36.07s, when: hdfs.packet-received, hit: 2, disk-errors: {node: here-rack, share: 30%}}
