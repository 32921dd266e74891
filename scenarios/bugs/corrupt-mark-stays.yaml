description: The others report a block under a new stamp after a node has been dropped from its pipeline.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.client-write-packet-size: 512}
workload:
  - files:
      ops:
        - 1s 1 write f 8KiB 30s
        - 90s 1 read f
faults:
  - {at: 10s, crash: worker-2, for: 1m}
  - {at: 29s, hold: {node: workers, call: Heartbeat, by: 4s}}
expect: {blocks-lost: 0}
