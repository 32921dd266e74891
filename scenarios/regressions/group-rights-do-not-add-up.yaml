description: "The rights of two groups do not add up to those that a recursive delete needs."
duration: 1s
format: 1
failure:
  seed: 3082010745
  check: linearizability
  detail: "no order of the calls explains client 2's \"delete-r a\" at 4m9.519s, answered Permission denied"
cluster: {racks: 1, workers-per-rack: 1, masters: [master-rack-1, master-rack-2, master-rack-3]}
workload:
  - namespace:
      ops:
        - 1m42.8s 1 mkdir-p a/b 311
        - 3m59.738s 1 chgrp a blue
        - "3m59.739s 1 grant a group::2"
        - "3m59.74s 1 grant a group:red:5"
        - 4m9.519s 2 delete-r a
