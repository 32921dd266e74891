description: Pools get their weights and minimum shares, by preemption, and keep them through a failover.
cluster: {racks: 2, workers-per-rack: 3}
settings:
  dfs.blocksize: 4KiB
  sim.task.bytes-per-second: 64
  yarn.resourcemanager.scheduler.class: fair
  yarn.scheduler.fair.preemption: true
  yarn.scheduler.locality-delay-node-ms: 0
  yarn.scheduler.locality-delay-rack-ms: 0
workload:
  - queues:
      xml: |
        <allocations>
          <fairSharePreemptionTimeout>5</fairSharePreemptionTimeout>
          <pool name="research"><weight>2</weight></pool>
          <pool name="production"><minMaps>6</minMaps></pool>
        </allocations>
  - sort: {size: 160KiB, reducers: 12}
  - sort: {size: 160KiB, reducers: 12, queue: research, start: 10s}
  - sort: {size: 64KiB, reducers: 12, queue: production, start: 25s}
  - shares: {start: 5s, cores: default=12}
  - shares: {start: 22s, cores: default=4 research=8}
  - shares: {start: 38s, cores: default=2 research=4 production=6}
  - shares: {start: 55s, cores: default=2 research=4 production=6}
  - namespace: {clients: 2, operations: 120}
faults:
  - {at: 40s, crash: jobtracker-leader, for: 10s}
expect: {converged-within: 5m, jobs-failed: 0, attempts-failed: 0, preemptions: ">= 14"}
