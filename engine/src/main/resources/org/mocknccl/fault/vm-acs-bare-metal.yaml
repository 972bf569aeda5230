# mocknccl run --nodes 2 --data off --faults vm-acs-bare-metal -- mock-coll-perf -g 16 -b 4G -e 4G
mocknccl_scenario: 1
description: The same two ports with no VM, for comparison.
profile:
  base: a100
  network: {fabric: infiniband, nics: 2, nic_gbps: 100}
faults:
  # What these nodes reach of their ports' 25 GB/s.
  - effect: slow_link
    link: network
    limit_gbs: 21
