# mocknccl run -n 2 --faults small-shm -- mock-coll-perf
mocknccl_scenario: 1
description: /dev/shm is too small, so init fails when ranks share a node.
faults:
  - effect: error
    at: init
    link: local
    code: ncclSystemError
    message: "Error while creating shared memory segment /dev/shm/nccl-Xq3Lp7 (size 9637888), error: No space left on device (28)"
