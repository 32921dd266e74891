description: The checks must not take a new segment for an earlier one of the same name.
duration: 39s
format: 1
failure:
  seed: 1296
  check: blocks-held
  detail: "no disk has blk_1073741827 of /files-1/1-f15 (stamp 1006, 23031 bytes), and no fault destroyed its last copy"
cluster: {racks: 1, workers-per-rack: 1, masters: [master-rack-1, master-rack-2, master-rack-3]}
settings:
  dfs.client-write-packet-size: 1KiB
  dfs.datanode.segment.size: 4KiB
  dfs.namenode.lease-hard-limit-sec: 1m
workload:
  - files:
      ops:
        - 1.228s 1 write f1 14429B flush
        - 10.811s 1 append f1 22496B sync contest
        - 12.416s 1 put f1 26646B
        - 54.987s 1 write f15 23031B sync abandon
faults:
  - {at: 36.319s, crash: all, for: 57.055s}
