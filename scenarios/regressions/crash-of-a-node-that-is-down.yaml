description: A crash that only keeps a node from restarting has taken effect, and explains errors.
duration: 3m16s
format: 1
failure:
  seed: 331
  check: unexpected-error
  detail: "sort, submitted at 2m32.824042355s: stat /sort-1/input: no leading namenode answered within 20s"
cluster: {racks: 1, workers-per-rack: 1, masters: [rack-1]}
settings:
  dfs.client.socket-timeout: 4s
  dfs.namenode.dead.datanode.interval: 30s
  ipc.client.failover.timeout: 20s
workload:
  - sort: {messy: true, reducers: 2, size: 47401, start: 1m17.763s}
faults:
  - {when: job.part-published, disk-full: here, for: 16.491s}
  - {at: 1m24.232s, crash: master-1}
