description: Every worker is wiped as a job that writes to a bucket ends. The masters crash too, so nobody has its secrets, and it must fail in time.
format: 1
failure:
  seed: 1
  check: job-output
  detail: "a job that did not succeed left s3a:/bucket/wordcount-1/output-1, with []"
  probes: [job.part-written]
duration: 1m
cluster: {racks: 1, workers-per-rack: 2, masters: [master-rack-1, master-rack-2, master-rack-3]}
workload:
  - wordcount: {reducers: 1, size: 12000, to: bucket, start: 5s}
faults:
  - {when: job.part-written, wipe: workers, for: 5s}
  - {when: job.part-written, crash: masters, for: 3s}
