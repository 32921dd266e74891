description: The JobTracker dies in the middle of a commit, and the next one just before it logs the job's success.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - wordcount: {size: 8KiB, reducers: 4}
faults:
  - {when: job.part-published, hit: 2, crash: here, for: 200ms}
  - {when: job.output-finished, crash: here, for: 5s}
expect: {jobs-failed: 0, attempts-failed: 0}
