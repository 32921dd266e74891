description: A rename over a file waits for the masters' disks, and they lose power.
cluster: {racks: 1, workers-per-rack: 3}
workload:
  - files:
      ops:
        - setup 1 write f 1KiB
        - 5s 1 put f 2KiB
        - 1m 1 read f
faults:
  - {when: call.Rename, disk-stall: masters, for: 8s}
  - {when: call.Rename, after: 7s, power-off: masters, for: 2s}
expect: {blocks-lost: 0}
