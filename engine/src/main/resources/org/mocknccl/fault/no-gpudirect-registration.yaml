# mocknccl run -n 2 --nodes 2 --data off --faults no-gpudirect-registration -- mock-coll-perf sendrecv -b 100M -e 100M
mocknccl_scenario: 1
description: The same, and registering memory with the NIC fails too.
profile:
  base: a100
  network: {fabric: infiniband, nics: 1, nic_gbps: 100}
faults:
  - effect: as_if
    variable: NCCL_NET_GDR_LEVEL=LOC
    log: "Call to ibv_reg_mr_iova2 failed with error Bad address"
  - effect: slow_link
    link: network
    limit_gbs: 0.3
