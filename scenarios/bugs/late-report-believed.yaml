description: Reports from the middle of a write arrive after the file has been closed.
cluster: {racks: 1, workers-per-rack: 4}
settings: {dfs.client-write-packet-size: 512, dfs.replication: 3}
workload:
  - files:
      ops:
        - 1s 1 write f 4KiB 4s
        - 1m 1 read f
faults:
  - {at: 2s, hold: {node: worker-1, call: Heartbeat, by: 9s}}
  - {at: 2s, hold: {node: worker-1, call: Heartbeat, by: 9s}}
  - {at: 2s, hold: {node: worker-1, call: Heartbeat, by: 9s}}
expect: {blocks-lost: 0}
