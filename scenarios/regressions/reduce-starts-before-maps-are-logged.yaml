description: A reduce that a new leader adopts must not finish a job whose maps the old leader never logged.
duration: 1m40s
format: 1
failure:
  seed: 3589026472
  check: job-counters
  detail: "job_1893456087661_0001: the job counts 81 records, and its input has 151"
  probes: [raft.leader-disk-stuck, raft.deposed-mid-commit, raft.deposed-mid-read, job.jobtracker-elected, job.container-adopted]
cluster: {racks: 4, workers-per-rack: 3, masters: [rack-1, rack-2, rack-3]}
settings:
  dfs.blocksize: 4096
  dfs.client-write-packet-size: 1KiB
  dfs.client.socket-timeout: 4s
  sim.task.bytes-per-second: 20480
workload:
  - namespace:
      ops: []
  - sort: {messy: false, reducers: 2, size: 9983, start: 1m27.004s}
faults:
  - {when: job.map-done, disk-stall: here-rack, for: 1m57.595s}
