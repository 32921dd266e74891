description: A deposed leader must forget the deletions that it had ordered.
duration: 4m47s
rare-paths: true
format: 1
failure:
  seed: 379
  check: liveness/replicas-known
  detail: "16m0s after the faults ended, master-1 does not know that worker-10 has blk_1073741838 of /files-2/1-f5"
  probes: [job.jobtracker-elected, hdfs.namenode-elected, hdfs.trim-deferred, hdfs.trim-refused, hdfs.copy-ordered, job.tracker-expired]
cluster: {racks: 3, workers-per-rack: 4, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.blockreport.intervalmsec: 20s
  dfs.blockreport.split.threshold: 5
  dfs.blocksize: 10000
  dfs.client-write-packet-size: 1KiB
  dfs.namenode.lease-hard-limit-sec: 1m
  yarn.resourcemanager.nodemanagers.heartbeat-interval-ms: 4s
workload:
  - namespace:
      ops: []
  - files:
      ops:
        - 9.772s 1 put f3 22346B
        - 19.144s 2 write f1 23170B sync
        - 19.145s 1 write f5 6164B flush
        - 41.662s 2 read f1
        - 1m58.722s 3 truncate f2 4224B
        - 2m55.103s 2 write f26 3734B contest
        - 3m21.419s 2 append f26 11650B 12.23s flush
        - 3m21.419s 1 setrep f5 1
  - wordcount: {kill-after: 3.659s, messy: true, reducers: 2, size: 82909, start: 21.642s}
faults:
  - {at: 3m24.272s, when: hdfs.replica-synced, wipe: worker-9, for: 6.784s}
  - {at: 3m29.492s, when: hdfs.report-split, pause: here-rack, for: 16.057s}
