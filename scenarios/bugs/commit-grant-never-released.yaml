description: A reduce dies once it has written its part.
cluster: {racks: 1, workers-per-rack: 4}
settings: {mapreduce.reduce.speculative: false}
workload:
  - wordcount: {size: 8KiB, reducers: 2}
faults:
  - {when: job.part-written, crash: here, for: 20s}
expect: {jobs-failed: 0, attempts-failed: ">= 1", longest-job: 1m}
