#!/usr/bin/env bash
# Runs checks.sh with a local IMAGE on a new Kind cluster, and deletes the cluster. Your kubeconfig is not touched.
set -euo pipefail
image=${1:?usage: on-kind.sh IMAGE}
cd "$(dirname "$0")"
for tool in kind kubectl helm; do
  command -v $tool >/dev/null || { echo "$tool is missing: install it" >&2 && exit 1; }
done
work=$(mktemp -d)
export KUBECONFIG=$work/kubeconfig KIND_CLUSTER_NAME=mocknccl-$$
trap 'kind delete cluster; rm -rf "$work"' EXIT
kind create cluster --config kind.yaml --wait 5m
kind load docker-image "$image"
kubectl wait --for=condition=Ready nodes --all --timeout=5m
./checks.sh "$image"
