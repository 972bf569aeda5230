# mocknccl run -n 2 --nodes 2 --data off --faults no-gpudirect-healthy -- mock-coll-perf sendrecv -b 100M -e 100M
mocknccl_scenario: 1
description: The same link with GPUDirect RDMA working, for comparison.
profile:
  base: a100
  network: {fabric: infiniband, nics: 1, nic_gbps: 100}
