description: A small replica whose rotted label was written again is still there after a loss of power.
duration: 30s
format: 1
failure:
  seed: 5056
  check: blocks-held
  detail: "no disk has blk_1073741826 of /files-1/4-f3 (stamp 1002, 690 bytes), and no fault destroyed its last copy"
  probes: [hdfs.replica-corrupt, hdfs.read-hedged, hdfs.read-failed-over, hdfs.namenode-elected, hdfs.pipeline-resumed]
cluster: {racks: 2, workers-per-rack: 2, masters: [rack-1, rack-1, master-rack-3]}
settings:
  dfs.block.replicator.classname: one-rack
  dfs.blockreport.intervalmsec: 2m
  dfs.blockreport.split.threshold: 2
  dfs.blocksize: 4096
  dfs.client-write-packet-size: 4KiB
  dfs.client.socket-timeout: 4s
  dfs.client.write.max-packets-in-flight: 2
  dfs.datanode.data.dir: a
  dfs.datanode.data.transfer.bandwidthpersec: 256MiB
  dfs.datanode.scan.period.hours: 2m
  dfs.datanode.segment.size: 32KiB
  dfs.datanode.small-block.size: 2KiB
  dfs.ls.limit: 2
  dfs.namenode.accesstime.precision: 1m
  dfs.namenode.block.deletion.increment: 3
  dfs.namenode.checkpoint.txns: 200
  dfs.namenode.dead.datanode.interval: 12s
  dfs.namenode.lease-hard-limit-sec: 15s
  dfs.namenode.lease-soft-limit-sec: 10s
  dfs.namenode.replication.max-streams: 4
  dfs.namenode.retrycache.expirytime.millis: 1m
  dfs.replication: 3
  fs.trash.interval: 0
  ipc.client.failover.timeout: 1m
  mapreduce.job.maxtaskfailures.per.tracker: 1
  mapreduce.job.speculative.minimum-runtime: 5s
  mapreduce.job.speculative.rule: late
  mapreduce.task.io.sort.factor: 100
  mapreduce.task.io.sort.mb: 8KiB
  mapreduce.task.timeout: 20s
  raft.election-timeout: 3s
  sim.task.bytes-per-second: 20480
  yarn.nodemanager.localizer.cache.target-size-mb: 0
  yarn.nodemanager.resource.cpu-vcores: 3
  yarn.nodemanager.resource.memory-mb: 2GiB
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 1s
  yarn.resourcemanager.scheduler.class: fair
  yarn.scheduler.fair.preemption: false
  yarn.scheduler.locality-delay-node-ms: 0
workload:
  - files:
      ops:
        - setup 2 write f1 6096B
        - setup 3 write f2 9326B
        - setup 4 write f3 690B
        - 1.02s 4 read f3
        - 2.902s 2 append f1 2789B 28.917s sync
        - 2.904s 4 append f3 9299B flush contest
faults:
  - {when: reply.getpiece, bit-rot: {node: workers, files: 3}}
  - {when: hdfs.growing-read, partition: {node: workers, direction: in}, for: 3.987s}
  - {when: hdfs.replica-corrupt, partition: here, for: 2.057s}
  - {when: hdfs.read-hedged, bit-rot: {node: all, files: 4}}
  - {at: 8.836s, power-off: namenode-leader, for: 1m28.184s}
  - {at: 10.6305s, safe-mode: masters, for: 55.382s}
  - {at: 26.891s, power-off: workers, for: 6.785s}
