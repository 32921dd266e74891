description: A large master reserves a node, and a small one of another pool then takes the masters' share.
cluster: {racks: 1, workers-per-rack: 3}
settings: {yarn.nodemanager.resource.memory-mb: 2GiB, yarn.resourcemanager.scheduler.class: fair}
workload:
  - apps: {containers: 30, lasts: 20s, memory: 512MiB, master-memory: 512MiB, queue: a}
  - apps: {master-memory: 2GiB, queue: b, start: 3s}
  - apps: {master-memory: 768MiB, lasts: 1m, queue: c, start: 6s}
expect: {jobs-failed: 0}
