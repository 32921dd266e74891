description: A follower that is behind hears of appends from the DataNodes first, and then takes over.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - files:
      ops:
        - setup 1 write f 1KiB
        - 2s 1 append f 1KiB
        - 3s 1 append f 1KiB
        - 4s 1 append f 1KiB
        - 1m 1 read f
faults:
  - {at: 1s, crash: master-3, for: 5s}
  - {at: 1s, partition: {node: master-3, from: "master-1, master-2"}, for: 12s}
  - {at: 20s, crash: namenode-leader, for: 20s}
expect: {blocks-lost: 0}
