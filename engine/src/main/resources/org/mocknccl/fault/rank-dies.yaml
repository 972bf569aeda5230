# mocknccl run -n 4 --faults rank-dies -- mock-coll-perf
mocknccl_scenario: 1
description: The process of rank 1 is killed at its tenth operation.
faults:
  - effect: exit
    rank: 1
    operation: 10
    status: 137
