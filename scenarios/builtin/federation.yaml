description: Three namespaces share the DataNodes. Each loses its leader in turn, and then a worker is decommissioned.
cluster: {racks: 2, workers-per-rack: 3}
settings:
  dfs.federation.mounts: /wordcount-1,/files-2
  dfs.blocksize: 16KiB
  sim.task.bytes-per-second: 8KiB
workload:
  - wordcount: {size: 256KiB, reducers: 3}
  - files: {clients: 3, preload: 9, operations: 30, size: 1KiB..64KiB, over: 30s}
  - namespace: {clients: 4, operations: 200, over: 30s}
faults:
  - {at: 2s, crash: namenode-1-leader, for: 5s}
  - {at: 12s, crash: namenode-2-leader, for: 5s}
  - {at: 22s, crash: namenode-leader, for: 5s}
  - {at: 28s, decommission: {node: worker-1, stay: true}}
expect: {converged-within: 10m, blocks-lost: 0, jobs-failed: 0}
