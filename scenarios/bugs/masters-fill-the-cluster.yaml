description: More applications are submitted at once than there is room for their masters.
cluster: {racks: 1, workers-per-rack: 3}
settings: {yarn.nodemanager.resource.memory-mb: 2GiB, yarn.resourcemanager.scheduler.class: fair}
workload:
  - apps: {count: 7, master-memory: 1GiB}
expect: {jobs-failed: 0, preemptions: 0}
