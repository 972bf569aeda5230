apiVersion: v2
name: mocknccl
description: Runs multi-node NCCL jobs in pods that have no GPU
type: application
version: 0.1.0
appVersion: 0.1.0
# For a Job's backoffLimitPerIndex.
kubeVersion: ">=1.29.0-0"
