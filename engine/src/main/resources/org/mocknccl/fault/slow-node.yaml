# mocknccl run -n 2 --nodes 2 --faults slow-node -- mock-coll-perf
mocknccl_scenario: 1
description: The links of node 1 run at a quarter of their rate.
faults:
  - effect: slow_link
    # A pretended node, or the pod with index 1 of an Indexed Job.
    node: [node1, "*-1"]
    share: 0.25
