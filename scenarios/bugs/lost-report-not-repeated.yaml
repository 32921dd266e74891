description: The NameNode restarts, and a part of a full report is lost.
cluster: {racks: 1, workers-per-rack: 1, masters: 1}
settings: {dfs.blocksize: 1KiB, dfs.blockreport.split.threshold: 5}
workload:
  - files:
      ops:
        - setup 1 write f 40KiB
        - 1m 1 read f
faults:
  - {at: 1s, crash: master-1, for: 2s}
  - {when: hdfs.report-split, drop: {node: worker-1, call: Heartbeat}}
expect: {blocks-lost: 0}
