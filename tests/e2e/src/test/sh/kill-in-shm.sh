#!/usr/bin/env bash
# kill-in-shm.sh DRIVER: kills two ranks once they share memory, and says what is left. Start it in new namespaces.
set -euo pipefail
ip link set lo up
mount -t tmpfs -o size=64m tmpfs /dev/shm
used_kib() { df --output=used /dev/shm | tail -1 | tr -d ' '; }

ranks=()
for rank in 0 1; do
    RANK=$rank WORLD_SIZE=2 MOCK_NCCL_RDZV=127.0.0.1:29500 "$1" -b 1M -e 1M -n 1000000 >/dev/null &
    ranks+=($!)
done
until (($(used_kib) > 256)); do # Only the rings for payloads take so much.
    kill -0 "${ranks[@]}"
    sleep 0.05
done
kill -9 "${ranks[@]}"
wait "${ranks[@]}" || true
echo "files=$(find /dev/shm -mindepth 1 | wc -l) used_kib=$(used_kib)"
