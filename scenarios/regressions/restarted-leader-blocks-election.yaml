description: A leader that restarts at once campaigns, and its followers must not take that for a heartbeat.
duration: 17s
format: 1
failure:
  seed: 25
  check: unexpected-error
  detail: "write /files-1/1-f11, begun at 1m40.710725237s: create /files-1/1-f11: no leading namenode answered within 1m0s"
cluster: {racks: 1, workers-per-rack: 1, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.client.socket-timeout: 10s
  dfs.namenode.dead.datanode.interval: 30s
workload:
  - files:
      ops:
        - 40.582s 1 read f4
        - 40.689s 1 write f11 7487B 6.355s
  - grep: {kill-after: 3.743s, messy: false, reducers: 1, size: 39195, start: 13.821s}
faults:
  - {when: job.container-started, power-off: namenode-leader, for: 42.5ms}
