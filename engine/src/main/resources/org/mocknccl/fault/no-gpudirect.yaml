# mocknccl run -n 2 --nodes 2 --data off --faults no-gpudirect -- mock-coll-perf sendrecv -b 100M -e 100M
mocknccl_scenario: 1
description: GPUDirect RDMA is off on 100 Gbit/s InfiniBand.
profile:
  base: a100
  network: {fabric: infiniband, nics: 1, nic_gbps: 100}
faults:
  - effect: as_if
    variable: NCCL_NET_GDR_LEVEL=LOC
    log: "NET/IB : GPU Direct RDMA Disabled for HCA 0 'mlx5_0'"
  - effect: slow_link
    link: network
    limit_gbs: 0.6
