description: The copies that a decommission owes are bounded by the nodes in service at that moment.
duration: 24s
format: 1
failure:
  seed: 4443
  check: decommissioned-early
  detail: "worker-2 is decommissioned, and blk_1073741825 of /jobs-3/input/000000000 has only 2 other copies"
  probes: [hdfs.copy-ordered, hdfs.decommissioned, hdfs.excess-trimmed]
cluster: {racks: 1, workers-per-rack: 4, masters: [rack-1, master-rack-2, master-rack-3]}
hardware:
  - {cores: 2, one-host: false}
  - {cache: true, cores: 4, one-host: false, share: 30%, speed: 50%}
settings:
  dfs.blocksize: 1024
  dfs.federation.mounts: "/files-2,/sort-3"
workload:
  - sort: {messy: false, priority: normal, queue: team.a, reducers: 7, size: 4593, start: 16.701s}
  - apps: {containers: 5, count: 1, lasts: 100ms, master-memory: 512MiB, memory: 2GiB, priority: low, queue: team.b, start: 8.408s}
  - jobs:
      ops:
        - 4.567s 1 job 5419 5419 0
faults:
  - {when: reply.poke, decommission: {node: worker-2, stay: false}, for: 1.811s}
  - {when: reply.direct, decommission: {node: worker-2, stay: false}, for: 8.732s}
  - {when: hdfs.decommissioned, partition: {node: here-rack, direction: in, from: workers}, for: 1m9.957s}
  - {when: hdfs.excess-trimmed, decommission: {node: "worker-2, worker-1", stay: true}, for: 115ms}
