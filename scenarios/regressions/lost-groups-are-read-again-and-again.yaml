description: A client that rereads snapshots whose groups faults have destroyed does not wait for each of them every time.
duration: 1m7s
format: 1
failure:
  seed: 1100
  check: liveness/workloads-finish
  detail: "16m32.4s after the faults ended, 1 clients are still at work"
  probes: [job.tracker-restarted, hdfs.node-ejected, hdfs.pipeline-resumed, hdfs.copy-ordered, hdfs.shard-decoded, hdfs.shard-rebuilt, hdfs.shard-dropped, hdfs.close-awaits-copy, hdfs.copy-failed, hdfs.shard-spread]
cluster: {racks: 1, workers-per-rack: 3, masters: [rack-1, rack-1, rack-1]}
settings:
  dfs.block.replicator.classname: one-rack
  dfs.blockreport.intervalmsec: 6h
  dfs.blockreport.split.threshold: 50000
  dfs.blocksize: 10000
  dfs.client-write-packet-size: 4KiB
  dfs.client.socket-timeout: 30s
  dfs.client.write.max-packets-in-flight: 16
  dfs.datanode.data.dir: a
  dfs.datanode.data.transfer.bandwidthpersec: 16KiB
  dfs.datanode.scan.period.hours: 1m
  dfs.datanode.segment.size: 4KiB
  dfs.datanode.small-block.size: 64KiB
  dfs.ls.limit: 2
  dfs.namenode.accesstime.precision: 1m
  dfs.namenode.block.deletion.increment: 1000
  dfs.namenode.checkpoint.txns: 10
  dfs.namenode.dead.datanode.interval: 1m
  dfs.namenode.lease-hard-limit-sec: 30s
  dfs.namenode.lease-soft-limit-sec: 10s
  dfs.namenode.replication.max-streams: 16
  dfs.namenode.retrycache.expirytime.millis: 10m
  dfs.replication: 3
  fs.trash.interval: 0
  ipc.client.failover.timeout: 1m
  mapreduce.job.maxtaskfailures.per.tracker: 1
  mapreduce.job.speculative.minimum-runtime: 5s
  mapreduce.job.speculative.rule: classic
  mapreduce.task.io.sort.factor: 2
  mapreduce.task.io.sort.mb: 8KiB
  mapreduce.task.timeout: 20s
  raft.election-timeout: 2s
  sim.task.bytes-per-second: 5000
  yarn.nodemanager.localizer.cache.target-size-mb: 0
  yarn.nodemanager.resource.cpu-vcores: 3
  yarn.nodemanager.resource.memory-mb: 2GiB
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 1s
  yarn.resourcemanager.scheduler.class: fifo
  yarn.scheduler.fair.preemption: true
  yarn.scheduler.locality-delay-node-ms: 0
workload:
  - namespace:
      ops: []
  - files:
      abandon: 10%
      clients: 1
      coding: RS-3-2-2k
      operations: 52
      over: 4m0s
      preload: 5
      size: 0..36864
      slow: 70%
      snapshots: 20%
      ops:
        - setup 1 write f0 20209B
        - setup 1 write f1 21036B
        - setup 1 write f2 5513B
        - setup 1 write f3 32165B
        - setup 1 write f4 25608B
        - 1.252s 1 write f5 11521B 22.605s flush
        - 1.254s 1 reread t
        - 1.412s 1 snapshot s
        - 1.412s 1 convert f3 replication
        - 1.413s 1 reread s
        - 1.414s 1 reread s
        - 4.505s 1 snapshot s
        - 4.505s 1 unsnapshot t
        - 5.677s 1 setrep f2 2
        - 11.734s 1 snapshot t
        - 11.735s 1 trash f5
        - 11.736s 1 append f2 22529B 17.384s sync
        - 11.736s 1 put f17 6071B
        - 13.683s 1 trash f4
        - 22.273s 1 convert f5 RS-3-2-2k
        - 22.274s 1 append f17 24922B 9.836s
        - 22.275s 1 write f21 20970B 5.464s flush
        - 1m44.912s 1 snapshot s
        - 1m44.913s 1 snapshot t
        - 2m0.734s 1 setrep f23 3
        - 2m5.053s 1 convert f21 RS-3-2-2k
        - 2m9.405s 1 put f28 17700B 28.409s
        - 2m9.405s 1 append f17 19053B flush
        - 2m9.406s 1 reread t
        - 3m13.435s 1 snapshot s
        - 3m17.41s 1 unsnapshot s
        - 3m17.411s 1 convert f23 RS-3-2-2k
        - 3m17.412s 1 snapshot t
        - 3m22.23s 1 append f28 24877B 15.369s flush
        - 3m22.77s 1 snapshot s
        - 3m22.77s 1 reread t
        - 3m22.77s 1 append f17 2127B 26.062s sync
  - streaming: {coding: RS-3-2-2k, combiner: sim-sum, messy: false, priority: normal, reducers: 1, size: 91619, start: 2m28.316s}
  - apps: {containers: 4, count: 1, lasts: 8s, master-memory: 1GiB, memory: 512MiB, priority: normal, start: 2m26.662s}
  - apps: {containers: 1, count: 4, lasts: 100ms, master-memory: 2GiB, memory: 2GiB, priority: low, start: 2m28.792s}
faults:
  - {at: 42.319s, wipe: worker-1, for: 586ms}
  - {at: 48.182s, when: hdfs.packet-received, wipe: worker-3, for: 3.569s}
