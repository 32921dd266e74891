description: The disk of one node of a pipeline stalls in the middle of a block.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.client-write-packet-size: 512, dfs.client.socket-timeout: 4s}
workload:
  - files:
      ops:
        - 1s 1 write f 8KiB 5s
        - 1s 2 write g 8KiB 5s
        - 2m 1 read f
faults:
  - {at: 3s, disk-stall: worker-2, for: 90s}
expect: {blocks-lost: 0}
