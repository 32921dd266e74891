description: A worker is wiped in a cluster with one replica. The job's credential for its bucket must survive that.
duration: 40s
format: 1
failure:
  seed: 158915605287
  check: liveness/jobs-end
  detail: "15m0s after the faults ended, job_1893456000461_0007 is still RUNNING, with 1 of 2 maps and 0 of 0 reduces done"
  probes: [job.part-published]
cluster: {racks: 3, workers-per-rack: 3, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.namenode.lease-hard-limit-sec: 30s
  dfs.replication: 1
  mapreduce.task.io.sort.factor: 2
  sim.task.bytes-per-second: 2048
workload:
  - streaming: {every: 25s, from: archive, kill-after: 2s, pieces: 4, reducers: 3, size: 8000, times: 3, to: bucket}
faults:
  - {at: 32.182s, wipe: worker-3, for: 1m6.843s}
