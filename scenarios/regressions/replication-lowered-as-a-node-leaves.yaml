description: A file's replication is lowered just before a node is decommissioned. Fewer copies are then due.
duration: 35s
format: 1
failure:
  seed: 7022103
  check: decommissioned-early
  detail: "worker-3 is decommissioned, and blk_1073741859 of /files-1/1-f2 has only 1 other copies"
  probes: [hdfs.report-split, job.jobtracker-elected, hdfs.namenode-elected, raft.call-repeated, hdfs.block-abandoned, hdfs.close-awaits-copy, job.tracker-expired, hdfs.datanode-dead, hdfs.flush-secured, hdfs.copy-ordered]
cluster: {racks: 1, workers-per-rack: 3, masters: [rack-1, rack-1, master-rack-3]}
settings:
  dfs.block.replicator.classname: rack-aware
  dfs.blockreport.intervalmsec: 6h
  dfs.blockreport.split.threshold: 2
  dfs.blocksize: 1024
  dfs.client-write-packet-size: 4KiB
  dfs.client.socket-timeout: 4s
  dfs.client.write.max-packets-in-flight: 2
  dfs.datanode.data.dir: a
  dfs.datanode.data.transfer.bandwidthpersec: 256MiB
  dfs.datanode.scan.period.hours: 2m
  dfs.datanode.segment.size: 4KiB
  dfs.datanode.small-block.size: 64KiB
  dfs.ls.limit: 1000
  dfs.namenode.accesstime.precision: 1m
  dfs.namenode.block.deletion.increment: 3
  dfs.namenode.checkpoint.txns: 50
  dfs.namenode.dead.datanode.interval: 12s
  dfs.namenode.lease-hard-limit-sec: 15s
  dfs.namenode.lease-soft-limit-sec: 10s
  dfs.namenode.replication.max-streams: 4
  dfs.namenode.retrycache.expirytime.millis: 10s
  dfs.replication: 4
  fs.trash.interval: 1m
  ipc.client.failover.timeout: 20s
  mapreduce.job.maxtaskfailures.per.tracker: 3
  mapreduce.job.speculative.minimum-runtime: 1s
  mapreduce.job.speculative.rule: late
  mapreduce.task.io.sort.factor: 5
  mapreduce.task.io.sort.mb: 1MiB
  mapreduce.task.timeout: 20s
  raft.election-timeout: 2s
  sim.task.bytes-per-second: 5120
  yarn.nodemanager.localizer.cache.target-size-mb: 1MiB
  yarn.nodemanager.resource.cpu-vcores: 2
  yarn.nodemanager.resource.memory-mb: 8GiB
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 3s
  yarn.resourcemanager.scheduler.class: capacity
  yarn.scheduler.fair.preemption: true
  yarn.scheduler.locality-delay-node-ms: 0
workload:
  - files:
      ops:
        - setup 1 write f0 4289B
        - setup 2 write f1 4345B
        - setup 1 write f2 4531B
        - setup 2 write f3 3006B
        - setup 1 write f4 4264B
        - setup 2 write f5 4458B
        - 583ms 2 trash f1
        - 583ms 2 write f3 3973B 1.927s flush
        - 2.715s 1 put f2 2223B
        - 2.715s 1 write f11 1267B 10.59s sync
        - 2.716s 1 setrep f2 1
        - 2.716s 2 write f13 2095B flush
faults:
  - {when: reply.heartbeat, decommission: {node: worker-1, stay: false}, for: 2.215s}
  - {when: reply.mkdir, power-off: here-rack, for: 44ms}
  - {when: reply.setattributes, power-off: worker-1, for: 19.59s}
  - {when: hdfs.block-abandoned, crash: namenode-leader, for: 2.683s}
  - {at: 5.289s, pause: worker-2, for: 25.939s}
  - {when: hdfs.close-awaits-copy, decommission: {node: "worker-3, worker-2", stay: true}, for: 40ms}
  - {at: 27.901s, when: hdfs.packet-received, crash: here, for: 8.753s}
