# mocknccl run --nodes 2 --data off --faults vm-acs -- mock-coll-perf -g 16 -b 4G -e 4G
mocknccl_scenario: 1
description: Two nodes of 8 A100 in VMs with PCIe ACS on, and two 100 Gbit/s ports.
profile:
  base: a100
  network: {fabric: infiniband, nics: 2, nic_gbps: 100}
faults:
  # ACS sends what passes between a GPU and a NIC through the root complex.
  - effect: slow_link
    link: network
    limit_gbs: 17
