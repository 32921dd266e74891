description: A node that may have the only copy of flushed bytes must come back when the faults end.
duration: 4m51s
heal: enough
format: 1
failure:
  seed: 4141132007
  check: unexpected-error
  detail: "append /files-2/1-f20, begun at 5m39.500190104s: append /files-2/1-f20: /files-2/1-f20 is being closed for a writer that is gone (gave up after 20s)"
  probes: [job.jobtracker-elected, hdfs.namenode-elected, raft.call-repeated, job.tracker-expired, hdfs.datanode-dead, hdfs.excess-trimmed, job.attempt-failed, job.tracker-restarted, job.container-adopted, job.fetch-failed, hdfs.recovery-waits]
cluster: {racks: 2, workers-per-rack: 3, masters: [master-rack-1]}
settings:
  dfs.block.replicator.classname: rack-aware
  dfs.blockreport.intervalmsec: 2m
  dfs.blockreport.split.threshold: 50000
  dfs.blocksize: 1500
  dfs.client-write-packet-size: 4KiB
  dfs.client.socket-timeout: 4s
  dfs.client.write.max-packets-in-flight: 1
  dfs.datanode.data.dir: a
  dfs.datanode.data.transfer.bandwidthpersec: 256MiB
  dfs.datanode.segment.size: 32KiB
  dfs.datanode.small-block.size: 0
  dfs.ls.limit: 10
  dfs.namenode.accesstime.precision: 1m
  dfs.namenode.block.deletion.increment: 1000
  dfs.namenode.checkpoint.txns: 1000000
  dfs.namenode.dead.datanode.interval: 12s
  dfs.namenode.lease-hard-limit-sec: 30s
  dfs.namenode.lease-soft-limit-sec: 10s
  dfs.namenode.replication.max-streams: 1
  dfs.namenode.retrycache.expirytime.millis: 1m
  dfs.replication: 2
  fs.trash.interval: 0
  ipc.client.failover.timeout: 20s
  mapreduce.task.io.sort.factor: 100
  mapreduce.task.io.sort.mb: 2KiB
  raft.election-timeout: 2s
  sim.task.bytes-per-second: 750
  yarn.nodemanager.resource.cpu-vcores: 3
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 4s
workload:
  - namespace:
      clients: 4
      operations: 193
      over: 4m51s
      ops:
        - 1.951s 1 chmod a 777
        - 1.952s 2 mkdir-p a/c 700
        - 8.085s 3 recover c/b
        - 8.085s 3 list .
        - 8.444s 4 count a
        - 22.477s 2 stat a
        - 27.841s 4 rename a/a/b a/b
        - 27.843s 1 stat b/b
        - 27.843s 3 delete a
        - 27.843s 2 rename-f a a/a
        - 46.543s 2 stat a/c
        - 46.543s 4 mkdir-p a/a/c 311
        - 46.543s 4 quota a/a 3
        - 46.543s 2 stat c/c
        - 46.543s 1 rename-f c/a c/b
        - 46.543s 4 chmod a 555
        - 46.544s 2 delete b/b
        - 46.544s 2 rename c b/b
        - 46.544s 2 stat a
        - 46.545s 4 create c/b 1777
        - 46.545s 4 delete-r a/a
        - 46.545s 3 chown a/c ben
        - 48.158s 4 rename b/b a
        - 48.158s 1 mkdir-p c 311
        - 48.158s 4 rename-f a a/a
        - 48.159s 3 stat c
        - 48.159s 4 mkdir-p a 755
        - 51.892s 2 quota a 3
        - 51.892s 4 mkdir c/c 777
        - 51.893s 3 delete a
        - 51.893s 4 delete-r c/a
        - 51.893s 3 stat b
        - 51.893s 2 chmod c/a 777
        - 51.893s 2 truncate a/a 0
        - 51.894s 1 delete a
        - 51.894s 4 recover c
        - 55.097s 3 list .
        - 55.097s 2 append a/a/a
        - 55.097s 3 stat a/a
        - 55.097s 2 put b 1
        - 55.098s 2 mkdir-p a 777
        - 55.098s 2 rename-f c/b a/c
        - 1m6.259s 3 chown c ann
        - 1m6.259s 1 list a/b/c
        - 1m6.26s 4 stat b
        - 1m6.26s 1 space-quota b/b/a 1100
        - 1m6.261s 2 setrep c/b 3
        - 1m6.261s 3 rename a a
        - 1m6.261s 4 rename-f a/c/a c/c/b
        - 1m14.42s 2 delete-r a
        - 1m22.791s 3 stat a/b
        - 1m22.791s 3 rename c b
        - 1m22.791s 1 rename a b
        - 1m22.791s 3 delete-r b
        - 1m22.791s 1 delete a
        - 1m22.792s 1 list .
        - 1m22.792s 3 stat c/a
        - 1m22.792s 4 mkdir a 666
        - 1m22.792s 3 recover b/a
        - 1m22.792s 4 put b 100
        - 1m22.792s 2 recover a
        - 1m22.792s 1 rename-f b/a b/a
        - 1m22.793s 2 create a 775
        - 1m22.793s 3 create-f a/b 770
        - 1m22.793s 2 mkdir-p c 777
        - 1m22.793s 3 mkdir-p a/a/a 770
        - 1m22.793s 3 stat c
        - 1m22.793s 1 rename-f b/a/b b
        - 1m22.793s 1 mkdir a/c/b 777
        - 1m22.793s 3 delete a/a
        - 1m22.793s 4 rename-f c/a/c b
        - 1m30.725s 2 mkdir a 755
        - 1m30.725s 3 create b 1777
        - 1m30.726s 3 stat a
        - 1m30.726s 3 count b
        - 1m51.975s 3 truncate c/c/a 0
        - 2m13.368s 1 setrep a/a/a 3
        - 2m13.368s 1 append b/b/b
        - 2m13.368s 4 touch a 1
        - 2m13.368s 1 stat b
        - 2m13.369s 4 create-f a/a 1777
        - 2m13.369s 3 stat a/c
        - 2m13.369s 3 count .
        - 2m13.369s 4 mkdir-p a 700
        - 2m13.369s 1 create-f a 666
        - 2m13.369s 1 mkdir-p a 1777
        - 2m13.369s 1 stat a
        - 2m13.37s 2 create a 770
        - 2m13.37s 2 mkdir c/c 777
        - 2m13.37s 4 list b/b
        - 2m13.37s 3 put a/b 1
        - 2m22.099s 3 mkdir-p c 777
        - 2m22.1s 2 mkdir-p a/a 755
        - 2m22.1s 2 mkdir a 1777
        - 2m22.1s 2 rename-f a a
        - 2m28.579s 2 delete c
        - 2m28.579s 3 count .
        - 2m37.579s 2 rename b/b a/a/a
        - 2m37.58s 3 rename b/a/b a/c
        - 2m37.581s 2 truncate b 1
        - 2m37.581s 1 create-f c/a/b 775
        - 2m37.581s 3 delete-r b
        - 2m37.581s 2 rename c/c a
        - 2m37.581s 4 list .
        - 2m50.248s 1 recover c
        - 2m50.249s 2 concat b b
        - 2m52.929s 1 put c/a/b 1
        - 2m52.93s 4 mkdir-p c/a 775
        - 2m52.93s 2 truncate a/a 0
        - 2m53.157s 2 stat b/a/b
        - 2m56.796s 3 chgrp b/c/a red
        - 3m15.85s 2 delete c/b
        - 3m15.85s 1 list b/c/a
        - 3m15.85s 2 mkdir-p b 666
        - 3m15.85s 3 recover c
        - 3m15.85s 3 count .
        - 3m15.851s 4 mkdir a 777
        - 3m15.851s 1 count .
        - 3m15.851s 3 stat a/c/c
        - 3m15.851s 2 chmod c/c/a 1777
        - 3m15.851s 2 rename c/b/a c/b
        - 3m15.851s 1 space-quota a/c/a 250
        - 3m15.851s 4 delete-r b/a/b
        - 3m15.851s 4 mkdir-p c 311
        - 3m15.851s 3 mkdir-p c 1777
        - 3m15.851s 2 delete b
        - 3m15.852s 1 create-f c 311
        - 3m15.852s 3 concat b c
        - 3m15.852s 3 count .
  - files:
      abandon: 10%
      clients: 1
      operations: 54
      over: 4m51s
      preload: 3
      size: 0..4500
      slow: 0%
      ops:
        - setup 1 write f0 363B
        - setup 1 write f1 2115B
        - setup 1 write f2 3461B
        - 219ms 1 delete f2
        - 24.937s 1 trash f1
        - 24.939s 1 concat f0 f0
        - 43.763s 1 concat f2 f0
        - 43.765s 1 append f0 2170B
        - 44.25s 1 read f2
        - 44.25s 1 concat f1 f1
        - 44.25s 1 trash f1
        - 1m6.219s 1 write f11 483B
        - 1m27.913s 1 put f2 1575B
        - 1m27.913s 1 trash f0
        - 1m58.141s 1 append f0 999B flush abandon
        - 2m20.006s 1 write f1 3859B
        - 2m20.007s 1 write f16 4211B sync
        - 2m20.008s 1 read f16
        - 3m5.885s 1 truncate f11 2109B
        - 3m5.885s 1 write f19 3693B flush
        - 3m5.885s 1 put f20 253B
        - 3m5.886s 1 append f16 1571B
        - 3m5.886s 1 delete f20
        - 3m5.887s 1 delete f11
        - 3m5.887s 1 truncate f16 1511B
        - 3m5.887s 1 write f20 544B flush abandon
        - 3m5.887s 1 delete f19
        - 3m5.887s 1 write f27 425B sync
        - 3m15.021s 1 truncate f16 2021B
        - 3m15.023s 1 delete f19
        - 3m32.729s 1 append f16 3958B sync
        - 3m32.729s 1 read f19
        - 3m32.729s 1 append f16 2968B
        - 3m32.729s 1 setrep f16 2
        - 3m32.73s 1 setrep f19 5
        - 3m32.73s 1 write f27 1862B
        - 3m38.129s 1 read f27
        - 3m38.13s 1 truncate f19 1029B
        - 4m3.1s 1 setrep f19 2
        - 4m17.508s 1 append f19 2151B sync
        - 4m29.439s 1 concat f20 f20
        - 4m38.997s 1 append f16 2144B
        - 4m38.997s 1 write f42 4101B
        - 4m38.998s 1 delete f27
        - 4m38.998s 1 setrep f42 4
        - 4m38.999s 1 setrep f20 2
        - 4m38.999s 1 append f20 296B flush
        - 4m38.999s 1 trash f19
        - 4m38.999s 1 truncate f20 1505B
        - 4m46.116s 1 append f27 675B
        - 4m46.117s 1 truncate f19 1845B
        - 4m46.117s 1 append f19 1460B sync
        - 4m46.117s 1 append f20 3824B flush
        - 4m46.117s 1 read f27
        - 4m46.118s 1 append f27 4271B sync
        - 4m46.118s 1 write f55 3294B sync
        - 4m46.118s 1 append f20 1867B sync
  - wordcount: {messy: true, reducers: 2, size: 7290, start: 3m23.985s}
faults:
  - {at: 35.66s, calls: 8, power-off: masters, for: 57.063s}
  - {at: 1m30.316s, pause: master-1, for: 1m9.708s}
  - {at: 59.2s, when: call.Rename, hit: 2, power-off: master-1, for: 70.5ms}
  - {at: 3.991s, when: hdfs.packet-received, clock: {node: jobtracker-leader, drift: 20%, skew: "-2s"}, for: 35.761s}
  - {at: 52.181s, when: hdfs.file-closed, flap: {node: jobtracker-leader, direction: out, period: 300ms}, for: 8.832s}
  - {at: 2m42.009s, when: hdfs.packet-received, partition: {node: here, from: namenode-leader}, for: 39.041s}
  - {at: 2m42.01s, when: hdfs.replica-finalized, after: 113ms, partition: here-rack, for: 21.69s}
  - {at: 2m44.933s, calls: 11, flap: {node: rack-2, period: 6s}, for: 25.945s}
  - {at: 3m23.71s, pause: namenode-leader, for: 5.637s}
  - {at: 3m25.394s, power-off: worker-2, for: 1.907s}
  - {at: 3m15.735s, when: hdfs.file-closed, power-off: namenode-leader, for: 5.886s}
  - {at: 3m45.004s, pause: worker-6}
