description: A workload kills its first try while distcp is still bringing the input. That is no unexplained failure.
duration: 1s
format: 1
failure:
  seed: 182
  check: unexpected-error
  detail: "wordcount, submitted at 1m17.173s: job_1893456078091_0001 killed: by howdah"
cluster: {racks: 1, workers-per-rack: 1, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  sim.task.bytes-per-second: 20480
workload:
  - wordcount: {from: bucket, kill-after: 3.639s, messy: true, priority: low, queue: team.a, reducers: 7, size: 42136, start: 1m17.173s, to: hdfs}
