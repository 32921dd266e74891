description: The JobTracker is cut off from its group as the last reduce ends, and its successor has to run that again.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - wordcount: {size: 8KiB, reducers: 1}
faults:
  - {when: job.part-written, partition: {node: jobtracker-leader, from: masters}, for: 10s}
  - {when: job.part-written, after: 400ms, crash: workers, for: 1s}
expect: {jobs-failed: 0}
