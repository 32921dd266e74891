description: An append that must leave a sound replica behind must not go on with one that has rotted.
format: 1
failure:
  seed: 1
  check: blocks-held
  detail: "no disk has blk_1073741825 of /files-1/2-f1, and no fault destroyed its last copy"
  probes: [hdfs.node-ejected, hdfs.replica-corrupt]
cluster: {racks: 1, workers-per-rack: 2}
duration: 1m
settings: {dfs.blocksize: 4096, dfs.datanode.small-block.size: 0, dfs.replication: 2}
workload:
  - files:
      ops:
        - setup 2 write f1 3700B
        - 5s 2 append f1 100B
faults:
  - {at: 1s, bit-rot: {node: worker-1, files: 1}}
  - {at: 2s, partition: {node: worker-2, from: clients}, for: 50s}
