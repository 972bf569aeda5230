#!/usr/bin/env bash
# harm.sh PROGRAM HARM VICTIM WORD DELAY_S PAUSE_S: runs WORLD_SIZE ranks of PROGRAM, each with a network of its own, and
# harms one of them DELAY_S after it has printed WORD. Prints how each rank ended, and what is left.
# Start it in new user, network, mount and PID namespaces, in an empty directory.
set -euo pipefail
program=$1 harm=$2 victim=$3 word=$4 delay_s=$5 pause_s=$6
ranks=$(seq 0 $((WORLD_SIZE - 1)))

for directory in /run /dev/shm; do
    mount -t tmpfs -o size=256m tmpfs $directory
done
export JOB_DIRECTORY=/run/job
mkdir $JOB_DIRECTORY
ip link add switch up type bridge
for rank in $ranks; do
    ip netns add "host$rank"
    ip link add "port$rank" up master switch type veth peer name eth0 netns "host$rank"
    ip -n "host$rank" -batch - <<<"address add 192.0.2.1$rank/24 dev eth0
        link set eth0 up
        link set lo up"
done

pids=()
for rank in $ranks; do
    bash "${0%/*}/await-link.sh" "host$rank"
    RANK=$rank NCCL_SOCKET_IFNAME=eth0 nsenter "--net=/run/netns/host$rank" "$program" >"/run/said$rank" &
    pids+=($!)
done

await_word() {
    until grep -qs "$2" "/run/said$1"; do
        kill -0 "${pids[$1]}"
        sleep 0.01
    done
}

statuses=()
await_rank() {
    statuses[$1]=0
    wait "${pids[$1]}" || statuses[$1]=$?
}

await_word "$victim" "$word"
sleep "$delay_s"
case $harm in
KILL) kill -KILL "${pids[victim]}" ;;
EXIT) kill -TERM "${pids[victim]}" ;;
CUT)
    ip link set "port$victim" nomaster
    touch /run/harmed
    ;;
PAUSE)
    kill -STOP "${pids[victim]}"
    touch /run/harmed
    sleep "$pause_s"
    kill -CONT "${pids[victim]}"
    kill -USR2 "${pids[0]}"
    ;;
STOP)
    kill -STOP "${pids[victim]}"
    sleep "$pause_s"
    for rank in $ranks; do
        await_word "$rank" starting
    done
    kill -USR1 "${pids[@]}" || true # One may have failed already, through another's abort.
    for rank in $ranks; do
        ((rank == victim)) || await_rank "$rank"
    done
    kill -CONT "${pids[victim]}"
    ;;
esac

for rank in $ranks; do
    [[ -v statuses[rank] ]] || await_rank "$rank"
    echo "rank $rank: status ${statuses[rank]}, $(grep -E 'exited|finished|failed' "/run/said$rank" | head -1)"
done
processes=(/proc/[0-9]*)
echo "left: $((${#processes[@]} - 1)) processes, $(find . /dev/shm $JOB_DIRECTORY -mindepth 1 ! -name id | wc -l) files," \
    "$(df --output=used /dev/shm | tail -1 | tr -d ' ') KiB"
