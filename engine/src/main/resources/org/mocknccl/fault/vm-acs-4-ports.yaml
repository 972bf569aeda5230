# mocknccl run --nodes 2 --data off --faults vm-acs-4-ports -- mock-coll-perf -g 16 -b 4G -e 4G
mocknccl_scenario: 1
description: The same with four ports, which gain little.
profile:
  base: a100
  network: {fabric: infiniband, nics: 4, nic_gbps: 100}
faults:
  # ACS sends what passes between a GPU and a NIC through the root complex.
  - effect: slow_link
    link: network
    limit_gbs: 27
