description: A JobTracker stands still in the middle of a commit, and goes on with it once its successor has the job.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - wordcount: {size: 8KiB, reducers: 3}
faults:
  - {when: job.part-published, pause: here, for: 3s}
  - {when: job.part-published, crash: workers, for: 500ms}
expect: {jobs-failed: 0}
