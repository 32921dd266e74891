description: A node must not be declared decommissioned while a failed disk hides the only copy of a block.
duration: 53s
format: 1
failure:
  seed: 2016
  check: decommissioned-early
  detail: "worker-1 is decommissioned, and blk_1073741826 of /files-1/1-f2 has only 0 other copies"
  probes: [hdfs.copy-ordered, hdfs.read-failed-over, hdfs.copy-failed, job.tracker-expired, hdfs.disk-failed]
cluster: {racks: 2, workers-per-rack: 2, masters: [master-rack-1]}
settings:
  dfs.datanode.data.dir: "a,b"
  dfs.replication: 1
workload:
  - files:
      ops:
        - 28ms 2 write f1 496B sync
        - 2.929s 1 write f2 3389B flush
faults:
  - {at: 11.268s, crash: worker-1, for: 30.763s}
  - {at: 11.268s, decommission: {node: worker-1, stay: true}, for: 30.763s}
  - {at: 39.073s, disk-errors: {node: worker-1, disk: 2, share: 10%}, for: 1m44.702s}
