description: Rot in a chunk that a resumed pipeline sends again is gone.
duration: 6s
format: 1
failure:
  seed: 4270
  check: blocks-held
  detail: "no disk has blk_1073741827 of /files-1/2-f1 (stamp 1007, 4096 bytes), and no fault destroyed its last copy"
cluster: {racks: 2, workers-per-rack: 2, masters: [rack-1]}
settings:
  dfs.blocksize: 4096
  dfs.client-write-packet-size: 512
  dfs.client.write.max-packets-in-flight: 2
  dfs.replication: 2
workload:
  - files:
      ops:
        - setup 1 write f0 6594B
        - 657ms 2 write f1 7123B sync
        - 657ms 4 write f2 3077B flush contest
faults:
  - {when: reply.create, bit-rot: {node: workers, files: 2}}
  - {when: reply.locate, after: 4.116683ms, crash: worker-1, for: 16.054s}
  - {at: 712ms, when: reply.heartbeat, bit-rot: {node: "worker-3, worker-4", files: 3}}
