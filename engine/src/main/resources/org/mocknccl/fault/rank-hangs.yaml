# mocknccl run -n 2 --faults rank-hangs --timeout-s 5 -- mock-coll-perf
mocknccl_scenario: 1
description: Rank 1 never arrives at its tenth operation.
faults:
  - effect: hang
    rank: 1
    operation: 10
