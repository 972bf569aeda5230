# NCCL_IB_TIMEOUT=14 mocknccl run -n 2 --nodes 2 --faults ib-timeout -- mock-coll-perf
mocknccl_scenario: 1
description: The InfiniBand link of rank 1 goes down at its tenth operation.
faults:
  - effect: link_down
    rank: 1
    link: rdma
    operation: 10
