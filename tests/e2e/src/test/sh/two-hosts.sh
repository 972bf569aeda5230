#!/usr/bin/env bash
# two-hosts.sh SCRATCH COMMAND...: runs COMMAND as ranks 0 and 1 of two hosts, each with its own network and /dev/shm.
# Start it in new user, network and mount namespaces.
set -euo pipefail
scratch=$1
shift

mount -t tmpfs tmpfs /run
echo 'hosts: files' >"$scratch/nsswitch.conf"
mount --bind "$scratch/nsswitch.conf" /etc/nsswitch.conf
ip netns add host0
ip netns add host1
ip link add eth0 netns host0 type veth peer name eth0 netns host1
for rank in 0 1; do
    ip -n "host$rank" address add "192.0.2.1$rank/24" dev eth0
    ip -n "host$rank" link set eth0 up
    ip -n "host$rank" link set lo up
done

export WORLD_SIZE=2 MOCK_NCCL_RDZV=ranks.test:29500
ranks=()
for rank in 1 0; do
    bash "${0%/*}/await-link.sh" "host$rank"
    : >"$scratch/hosts$rank"
    # shellcheck disable=SC2016 # The inner shell expands its own arguments.
    RANK=$rank LOCAL_RANK=0 POD_IP=192.0.2.1$rank nsenter "--net=/run/netns/host$rank" unshare -m sh -c \
        'mount -t tmpfs tmpfs /dev/shm && mount --bind "$0" /etc/hosts && exec "$@"' "$scratch/hosts$rank" "$@" &
    ranks+=($!)
done

echo '192.0.2.99 ranks.test' >>"$scratch/hosts0"
sleep 1.5
echo '192.0.2.10 ranks.test' >>"$scratch/hosts1"
for pid in "${ranks[@]}"; do
    wait "$pid"
done
