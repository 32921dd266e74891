description: A directory that is over its quota may take the place of an empty one.
duration: 1s
format: 1
failure:
  seed: 79
  check: linearizability
  detail: "no order of the calls explains client 1's \"rename-f a b\" at 3.493s, answered OK"
cluster: {racks: 1, workers-per-rack: 1, masters: [master-rack-1]}
workload:
  - namespace:
      ops:
        - 3.474s 1 mkdir-p b 770
        - 3.474s 3 mkdir-p a/a 777
        - 3.475s 1 quota a 1
        - 3.493s 1 rename-f a b
