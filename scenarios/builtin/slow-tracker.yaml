description: One worker limps in the middle of a job, and another has a slow disk.
cluster: {racks: 2, workers-per-rack: 3}
settings:
  dfs.blocksize: 16KiB
  dfs.client-write-packet-size: 4KiB
  sim.task.bytes-per-second: 8KiB
workload:
  - wordcount: {size: 512KiB, reducers: 3}
  - files: {clients: 2, operations: 20, size: 1KiB..64KiB}
  - namespace: {clients: 3, operations: 200}
faults:
  - {when: job.container-started, hit: 5, slow: {node: here, cpu: 20x}, for: 2m}
  - {at: 1s, slow: {node: any-worker, disk: 1000x, network: 100x}, for: 1m}
expect: {converged-within: 5m, blocks-lost: 0, jobs-failed: 0, operations-failed: 0}
