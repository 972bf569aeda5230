# mocknccl run -n 2 --faults bit-flip -- mock-coll-perf
mocknccl_scenario: 1
description: Rank 0 receives one wrong bit in each operation, and no error.
seed: 1
faults:
  - effect: bit_flip
    rank: 0
    # Spares the single numbers with which benchmarks combine their results.
    min_bytes: 16
