description: A queue that runs one container at a time has not failed to converge while it works through them.
format: 1
failure:
  seed: 1
  check: liveness/jobs-end
  detail: "the application is still RUNNING"
  probes: [job.container-done]
cluster: {racks: 1, workers-per-rack: 3, masters: 1}
duration: 1s
settings: {yarn.resourcemanager.scheduler.class: fair, dfs.namenode.lease-hard-limit-sec: 1m, dfs.namenode.dead.datanode.interval: 30s}
workload:
  - queues: {xml: "<allocations><queue name='default'><maxResources>10%</maxResources></queue></allocations>"}
  - apps: {containers: 4, lasts: 4m}
