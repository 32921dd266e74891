description: A job whose input is lost must fail after a few attempts, and not after three of every task.
duration: 30s
format: 1
failure:
  seed: 1
  check: liveness/jobs-end
  detail: the job is still RUNNING, with none of its maps done
  probes: [job.attempt-failed]
cluster: {racks: 1, workers-per-rack: 2, masters: [rack-1]}
settings:
  dfs.blocksize: 1KiB
  dfs.namenode.lease-hard-limit-sec: 15s
  dfs.namenode.dead.datanode.interval: 12s
  yarn.nodemanager.resource.cpu-vcores: 1
workload:
  - wordcount: {size: 30KiB, start: 1s}
faults:
  - {when: job.container-started, wipe: workers, for: 1s}
