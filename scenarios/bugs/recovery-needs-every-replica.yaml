description: A writer dies, and so for good does one node of its pipeline.
cluster: {racks: 1, workers-per-rack: 4}
settings: {dfs.namenode.lease-hard-limit-sec: 30s}
duration: 10s
heal: enough
workload:
  - files:
      ops:
        - 1s 1 write f 4KiB flush abandon
        - 2m 1 read f
faults:
  - {at: 5s, crash: worker-1}
expect: {blocks-lost: 0}
