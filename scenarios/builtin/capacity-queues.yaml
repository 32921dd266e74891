description: A queue borrows up to its maximum, and gives back as its tasks end, also after a failover.
cluster: {racks: 2, workers-per-rack: 3}
settings:
  dfs.blocksize: 4KiB
  sim.task.bytes-per-second: 256
  yarn.resourcemanager.scheduler.class: capacity
  yarn.scheduler.locality-delay-node-ms: 0
  yarn.scheduler.locality-delay-rack-ms: 0
workload:
  - queues:
      xml: |
        <configuration>
          <property><name>yarn.scheduler.capacity.user-limit-factor</name><value>-1</value></property>
          <property><name>yarn.scheduler.capacity.root.queues</name><value>adhoc,etl</value></property>
          <property><name>yarn.scheduler.capacity.root.adhoc.capacity</name><value>25</value></property>
          <property><name>yarn.scheduler.capacity.root.adhoc.maximum-capacity</name><value>75</value></property>
          <property><name>yarn.scheduler.capacity.root.etl.capacity</name><value>75</value></property>
          <property><name>yarn.scheduler.capacity.root.etl.queues</name><value>daily,hourly</value></property>
          <property><name>yarn.scheduler.capacity.root.etl.daily.capacity</name><value>33.33</value></property>
          <property><name>yarn.scheduler.capacity.root.etl.hourly.capacity</name><value>66.67</value></property>
        </configuration>
  - sort: {size: 160KiB, reducers: 12, queue: adhoc}
  - sort: {size: 160KiB, reducers: 12, queue: daily, start: 10s}
  - sort: {size: 160KiB, reducers: 12, queue: hourly, start: 15s}
  - shares: {start: 5s, cores: adhoc=9}
  - shares: {start: 20s, cores: adhoc=9 daily=3 hourly=0}
  - shares: {start: 55s, cores: adhoc=3 daily=3 hourly=6}
  - namespace: {clients: 2, operations: 120}
faults:
  - {at: 22s, crash: jobtracker-leader, for: 10s}
expect: {converged-within: 5m, jobs-failed: 0, attempts-failed: 0, preemptions: 0}
