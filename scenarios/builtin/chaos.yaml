description: The seed draws the cluster, tiny limits, the workloads and the faults.
generator: chaos
