description: A new JobTracker cannot reach the file system, and is deposed meanwhile.
cluster: {racks: 1, workers-per-rack: 3}
duration: 90s
workload:
  - wordcount: {size: 12KiB, start: 80s}
faults:
  - {at: 1s, crash: jobtracker-leader, for: 3s}
  - {at: 1s, when: job.jobtracker-elected, partition: here, for: 20s}
expect: {jobs-failed: 0}
