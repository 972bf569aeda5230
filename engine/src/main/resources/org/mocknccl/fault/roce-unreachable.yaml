# mocknccl run -n 2 --nodes 2 --faults roce-unreachable -- mock-coll-perf
mocknccl_scenario: 1
description: L40 pods work on one server, but their RoCE ports cannot reach another's.
profile:
  base: l40s
  gpu: {name: NVIDIA L40}
  network: {fabric: roce}
# NCCL_IB_DISABLE=1 gets to sockets only together with NCCL_IBEXT_DISABLE=1.
external_ib_plugin: true
faults:
  - effect: error
    at: init
    link: rdma
    code: ncclSystemError
    message: Call to ibv_modify_qp failed with error Connection timed out
