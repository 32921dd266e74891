description: Some of 30 workers lose their disks at once. What replication and erasure coding store, read to repair, and lose.
scenario:
  cluster: {racks: 10, workers-per-rack: 3, masters: 1}
  settings: {dfs.blocksize: 8KiB, dfs.client-write-packet-size: 8KiB}
  workload:
    # A file fills whole groups under every policy.
    - files: {clients: 4, preload: 120, operations: 0, size: 240KiB}
  faults:
    - {at: 10s, wipe: any-1-workers, for: 5m}
cases:
  2-replicas: {dfs.replication: 2}
  3-replicas: {dfs.replication: 3}
  xor-2-1: {workload.coding: XOR-2-1-8k}
  rs-3-2: {workload.coding: RS-3-2-8k}
  rs-6-3: {workload.coding: RS-6-3-8k}
  rs-10-4: {workload.coding: RS-10-4-8k}
grid:
  faults.1.node: [any-1-workers, any-3-workers, any-5-workers, any-7-workers]
seeds: 5
plots: [stored-per-byte, repair-bytes, bytes-lost]
