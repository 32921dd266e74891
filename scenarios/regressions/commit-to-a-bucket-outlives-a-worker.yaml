description: A worker is wiped while a job that writes to a bucket runs. Publishing must not need what only that worker had.
duration: 1m0s
format: 1
failure:
  seed: 158915604984
  check: job-output
  detail: "job_1893456000977_0006 failed after all its tasks had succeeded: could not publish the output: close s3a://bucket/wordcount-1/output-3/part-r-00001: no live DataNode has blk_1073741844"
  probes: [job.part-published]
cluster: {racks: 2, workers-per-rack: 1, masters: [rack-1, rack-2, rack-3]}
hardware:
  - {cores: 4, one-host: false}
  - {cache: true, cores: 4, one-host: false, share: 30%, speed: 200%}
settings:
  dfs.replication: 1
  sim.task.bytes-per-second: 5000
workload:
  - wordcount: {every: 25s, from: bucket, pieces: 3, reducers: 4, size: 12000, times: 3, to: bucket}
faults:
  - {at: 54.882s, wipe: worker-1, for: 53.946s}
