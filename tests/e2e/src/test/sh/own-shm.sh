#!/usr/bin/env bash
# own-shm.sh MOUNT_OPTIONS COMMAND...: runs COMMAND with a /dev/shm of its own. Start it in new namespaces.
set -euo pipefail
ip link set lo up
mount -t tmpfs -o "$1" tmpfs /dev/shm
exec "${@:2}"
