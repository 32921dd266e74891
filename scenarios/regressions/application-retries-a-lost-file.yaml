description: An application whose file is lost once its master has started must come to an end.
format: 1
failure:
  seed: 1
  check: liveness/jobs-end
  detail: "the application is still RUNNING"
  probes: [job.master-attached, job.attempt-timed-out]
cluster: {racks: 1, workers-per-rack: 4}
duration: 10s
settings: {dfs.replication: 1, dfs.namenode.lease-hard-limit-sec: 1m, mapreduce.task.timeout: 45s, yarn.nodemanager.resource.memory-mb: 2GiB}
workload:
  - apps: {containers: 12, master-memory: 2GiB, memory: 2GiB}
faults:
  - {when: job.master-attached, wipe: worker-2, for: 1s}
  - {when: job.master-attached, wipe: worker-3, for: 1s}
  - {when: job.master-attached, wipe: worker-4, for: 1s}
