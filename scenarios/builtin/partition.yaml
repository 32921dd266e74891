description: The network keeps splitting, around leaders, racks and pairs of nodes.
cluster: {racks: 3, workers-per-rack: 3, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.blocksize: 16KiB
  dfs.client-write-packet-size: 4KiB
  dfs.namenode.lease-hard-limit-sec: 2m
  sim.task.bytes-per-second: 2KiB
duration: 3m
workload:
  - sort: {size: 256KiB, reducers: 4, start: 10s}
  - files: {clients: 3, operations: 30, size: 1KiB..64KiB, over: 3m}
  - namespace: {clients: 4, operations: 300, over: 3m}
faults:
  - {every: 30s..60s, partition: namenode-leader, for: 1s..20s}
  - {when: job.maps-done >= 50%, partition: jobtracker-leader, for: 15s}
  - {at: 1m, partition: any-rack, for: 30s}
  - {every: 20s..40s, partition: {node: any-worker, from: workers}, for: 5s..15s}
  - {at: 2m, partition: {node: any-master, direction: in}, for: 20s}
expect: {converged-within: 10m, blocks-lost: 0}
