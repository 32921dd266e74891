description: A holder goes silent with its disk gone, just before the others' replicas become excess.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 1KiB}
workload:
  - files:
      ops:
        - setup 1 write f 8KiB
        - 2s 1 setrep f 1
faults:
  - {at: 1s, wipe: worker-1, for: 1m}
expect: {blocks-lost: 0}
