# NCCL_DEBUG=INFO mocknccl run -n 2 --nodes 2 --faults socket-fallback -- mock-coll-perf
mocknccl_scenario: 1
description: No InfiniBand device is found, and NCCL quietly uses sockets.
faults:
  - effect: as_if
    variable: NCCL_IB_DISABLE=1
    log: "NET/IB : No device found."
