description: "A create that its client gave up on may arrive after the calls of another process, but not after its own next command."
duration: 7s
format: 1
failure:
  seed: 5
  check: contents
  detail: "the 0 bytes of /files-1/1-f are not the 4942 that were written, of which 4942 were acknowledged"
cluster: {racks: 1, workers-per-rack: 1, masters: [master-rack-1]}
settings:
  dfs.namenode.lease-hard-limit-sec: 15s
  ipc.client.failover.timeout: 4s
workload:
  - files:
      ops:
        - setup 1 write f 811B
        - 1s 1 write f 522B
        - 1s 1 append f 4131B flush abandon
faults:
  - {at: 990ms, pause: namenode-leader, for: 4.283s}
