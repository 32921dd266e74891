description: A node that may have the only copy of flushed bytes must come back when the faults end.
duration: 10s
heal: enough
format: 1
failure:
  seed: 1
  check: liveness/files-closed
  detail: /files-1/1-f is still open
  probes: [hdfs.flushed, hdfs.block-sealed]
cluster: {racks: 1, workers-per-rack: 4, masters: [rack-1]}
settings:
  dfs.namenode.lease-hard-limit-sec: 30s
  dfs.replication: 4
workload:
  - files:
      ops:
        - 1s 1 write f 544B flush abandon
faults:
  - {at: 3s, power-off: [worker-2, worker-3, worker-4], for: 1s}
  - {at: 5s, pause: worker-1}
