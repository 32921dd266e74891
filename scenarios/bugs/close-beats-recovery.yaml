description: A file is taken from its writer just as that closes it, and the sealing is slow.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - files:
      ops:
        - 1s 1 write f1 4KiB flush contest
        - 2s 1 write f2 4KiB flush contest
        - 3s 1 write f3 4KiB flush contest
        - 4s 1 write f4 4KiB flush contest
        - 5s 1 write f5 4KiB flush contest
        - 6s 1 write f6 4KiB flush contest
        - 7s 1 write f7 4KiB flush contest
        - 8s 1 write f8 4KiB flush contest
faults:
  - {at: 0s, hold: {node: all, call: Seal, reply: true, by: 2s}, optional: true}
  - {at: 0s, hold: {node: all, call: RecoverLease, by: 2ms}}
expect: {blocks-lost: 0}
