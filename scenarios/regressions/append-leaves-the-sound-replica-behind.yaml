description: An append reopened a block on two replicas that had rotted, and left the sound one to go stale on a node that was leaving.
duration: 26s
format: 1
failure:
  seed: 7000399
  check: blocks-held
  detail: "no disk has blk_1073741829 of /files-1/2-f1 (stamp 1008, 4096 bytes), and no fault destroyed its last copy"
  probes: [hdfs.replica-corrupt, hdfs.read-failed-over, hdfs.copy-ordered, hdfs.segment-synced]
cluster: {racks: 3, workers-per-rack: 2, masters: [rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.block.replicator.classname: window
  dfs.block.replicator.scatter-width: 2
  dfs.blocksize: 4096
  dfs.client-write-packet-size: 512
workload:
  - files:
      ops:
        - setup 2 write f1 4700B
        - setup 1 write f4 18KiB
        - 13.968s 2 read f1
        - 19.203s 3 append f2 5980B flush contest
        - 21.78s 2 append f1 13291B abandon
faults:
  - {when: reply.heartbeat, bit-rot: {node: workers, files: 2}}
  - {at: 586.18337ms, when: reply.append, decommission: {node: workers, stay: true}, for: 3.908s}
