description: An application shuns one node, and its master fills the other.
duration: 32s
format: 1
failure:
  seed: 650
  check: liveness/jobs-end
  detail: "15m0s after the faults ended, job_1893456001627_0002 is still RUNNING, with 4 of 6 maps and 0 of 0 reduces done"
  probes: [job.attempt-failed, job.tracker-shunned]
cluster: {racks: 1, workers-per-rack: 2, masters: [rack-1]}
settings:
  dfs.namenode.lease-hard-limit-sec: 30s
  sim.task.bytes-per-second: 5000
  yarn.nodemanager.resource.cpu-vcores: 1
  yarn.nodemanager.resource.memory-mb: 2GiB
workload:
  - sort: {messy: true, priority: low, queue: default, reducers: 2, size: 70843, start: 1.34s}
  - apps: {containers: 1, count: 3, lasts: 100ms, master-memory: 2GiB, memory: 1GiB, priority: low, queue: team.a, start: 2.157s}
faults:
  - {at: 10.94s, when: hdfs.block-added, bit-rot: {node: worker-2, files: 4}}
