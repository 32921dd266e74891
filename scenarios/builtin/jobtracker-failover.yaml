description: The JobTracker fails over, and later every node restarts. No finished task runs again.
cluster: {racks: 2, workers-per-rack: 3}
settings:
  dfs.blocksize: 4KiB
  sim.task.bytes-per-second: 1KiB
  yarn.resourcemanager.scheduler.class: fair
workload:
  - queues: {xml: "<allocations><pool name='batch'><maxResources>75%</maxResources></pool></allocations>"}
  - wordcount: {size: 400KiB, reducers: 3, queue: batch}
  - apps: {containers: 2, lasts: 15s, queue: services}
  - shares: {start: 37s, cores: batch=9}
  - namespace: {clients: 2, operations: 120}
faults:
  - {at: 6s, crash: jobtracker-leader, for: 5s}
  - {at: 14s, crash: all, for: 10s}
expect: {converged-within: 5m, jobs-failed: 0, maps-rerun: 0}
