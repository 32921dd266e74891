description: A TaskTracker that fails to remove a job's files must try again.
format: 1
failure:
  seed: 1
  check: liveness/task-files-removed
  detail: "54m0s after the faults ended, worker-1 still has the files of job_1893456001000_0001"
  probes: [job.output-finished]
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - sort: {reducers: 4, size: 9206}
faults:
  - {when: job.output-finished, disk-errors: worker-1, for: 3s}
