description: One namespace has had more elections than another when a worker loses its disk.
cluster: {racks: 1, workers-per-rack: 4}
settings: {dfs.federation.mounts: /files-1, dfs.blocksize: 1KiB}
workload:
  - files:
      ops:
        - setup 1 write f 8KiB
faults:
  - {at: 1s, every: 3s..4s, hand-over: namenode-leader}
  - {at: 20s, wipe: worker-1, for: 1s}
duration: 22s
expect: {blocks-lost: 0}
