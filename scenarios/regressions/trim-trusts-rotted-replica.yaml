description: A replica must not be deleted in favour of one that has rotted unnoticed.
format: 1
failure:
  seed: 1
  check: blocks-held
  detail: "no disk has a block of /files-1/2-f1, and no fault destroyed its last copy"
  probes: [hdfs.copy-ordered, hdfs.replica-corrupt, hdfs.trim-refused]
cluster: {racks: 1, workers-per-rack: 3}
duration: 2m
settings: {dfs.blocksize: 4096, dfs.datanode.small-block.size: 0, dfs.replication: 2, dfs.namenode.dead.datanode.interval: 12s}
workload:
  - files:
      ops:
        - setup 2 write f1 40000B
faults:
  - {at: 1s, crash: worker-1, for: 40s}
  - {at: 35s, bit-rot: {node: worker-2, files: 30}}
  - {at: 35s, bit-rot: {node: worker-3, files: 30}}
