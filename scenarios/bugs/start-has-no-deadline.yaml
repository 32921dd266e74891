description: A TaskTracker goes on reporting, but none of its tasks ever starts.
cluster: {racks: 1, workers-per-rack: 3}
settings: {dfs.blocksize: 4KiB, mapreduce.task.timeout: 20s, mapreduce.job.maxtaskfailures.per.tracker: 2}
workload:
  - wordcount: {size: 64KiB, reducers: 6}
faults:
  - {at: 0s, hang: worker-1}
expect: {jobs-failed: 0, attempts-failed: 2, longest-job: 30s}
