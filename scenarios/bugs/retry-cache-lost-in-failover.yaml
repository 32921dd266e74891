description: The reply to a rename is lost, and the leader dies before the call is repeated.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - namespace:
      ops:
        - 1s 1 mkdir a
        - 2s 1 rename a b
        - 20s 1 list .
faults:
  - {at: 0s, drop: {node: all, call: Rename, reply: true}}
  - {when: call.Rename, after: 300ms, crash: namenode-leader, for: 30s}
expect: {blocks-lost: 0}
