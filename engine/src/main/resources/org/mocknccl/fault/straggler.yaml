# mocknccl run -n 4 --faults straggler --trace traces -- mock-coll-perf
mocknccl_scenario: 1
description: Rank 1 is 2 ms late for every operation.
faults:
  - effect: straggler
    rank: 1
    delay_us: 2000
