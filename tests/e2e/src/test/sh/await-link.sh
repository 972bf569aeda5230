#!/usr/bin/env bash
# await-link.sh NAMESPACE: returns once its eth0 is running. The kernel says so up to a second after both ends are up,
# and until then a rank passes the interface over, as NCCL does.
set -euo pipefail
until [[ $(ip -n "$1" link show eth0) == *"state UP"* ]]; do
    sleep 0.02
done
