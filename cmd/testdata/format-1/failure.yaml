description: Shrunk from seed 1 of rack-failure.
duration: 1s
format: 1
failure:
  seed: 1
  check: expect/blocks
  detail: "blocks is 4, and the scenario expects 0"
cluster: {racks: 1, workers-per-rack: 1, masters: [rack-1, rack-2, rack-3]}
workload:
  - wordcount: {reducers: 3, size: 512KiB}
expect:
  blocks: 0
  blocks-lost: 0
  blocks-unavailable: 0
  converged-within: 10m
  jobs-failed: 0
