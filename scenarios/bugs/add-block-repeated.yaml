description: The replies to AddBlock and Complete are lost.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 1KiB}
workload:
  - files:
      ops:
        - 1s 1 write f 3KiB
        - 20s 1 read f
faults:
  - {at: 0s, drop: {node: all, call: AddBlock, reply: true}}
  - {at: 0s, drop: {node: all, call: Complete, reply: true}}
expect: {blocks-lost: 0}
