#!/usr/bin/env bash
# Waits for the chart's Job. Fails unless no value was wrong and, at the largest size, the bus bandwidth is near what
# the profile implies across nodes. It needs only kubectl, and changes nothing in the cluster.
#
# Usage: validate-nccl.sh [-n NAMESPACE] [-t TIMEOUT_S] [-p TOLERANCE_PERCENT] [RELEASE]
#
# The defaults are kubectl's namespace, 300 s, 10% and the namespace's only release.
set -euo pipefail

usage() {
  sed -n '2,7s/^# \{0,1\}//p' "$0"
  exit "$1"
}

namespace='' timeout_s=300 tolerance_percent=10
[[ ${1-} != --help ]] || usage 0
while getopts n:t:p:h option; do
  case $option in
    n) namespace=$OPTARG ;;
    t) timeout_s=$OPTARG ;;
    p) tolerance_percent=$OPTARG ;;
    h) usage 0 ;;
    *) usage 2 >&2 ;;
  esac
done
shift $((OPTIND - 1))
[[ $# -le 1 && $timeout_s =~ ^[1-9][0-9]*$ && $tolerance_percent =~ ^[0-9]+(\.[0-9]+)?$ ]] || usage 2 >&2

kube() { kubectl ${namespace:+--namespace "$namespace"} "$@"; }
pods() { kube get pods --selector "job-name=$job${1:+,$1}" --output name; }

fail() {
  local pod
  if [[ -n ${job-} ]]; then
    kube get pods --selector "job-name=$job" --output wide || true
    for pod in $(pods); do
      echo "--- $pod"
      kube get events --field-selector "involvedObject.name=${pod#pod/},type=Warning" --ignore-not-found || true
      kube logs "$pod" --all-containers --ignore-errors || true
    done
    kube get events --field-selector "involvedObject.name=$job,type=Warning" --ignore-not-found || true
  fi
  echo "FAIL: $*"
  exit 1
} >&2

find_job() {
  local found
  found=$(kube get jobs --selector "app.kubernetes.io/name=mocknccl${1:+,app.kubernetes.io/instance=$1}" \
    --output 'jsonpath={.items[*].metadata.name}') || fail "kubectl cannot list the Jobs"
  [[ -n $found ]] || fail "no mocknccl Job${1:+ of the release $1}: was nccl.test.enabled set, and is this its namespace?"
  [[ $found != *' '* ]] || fail "there are several Jobs, so name a release: $found"
  job=$found
}

await_job() {
  local conditions
  while true; do
    conditions=$(kube get job "$job" --output 'jsonpath={.status.conditions[?(@.status=="True")].type}') ||
      fail "kubectl cannot read the Job $job"
    [[ $conditions != *Complete* ]] || return 0
    [[ $conditions != *Failed* ]] || fail "the Job $job failed"
    ((SECONDS < timeout_s)) || fail "the Job $job did not finish in $timeout_s s"
    sleep 1
  done
}

# Reads the prediction's CSV, then the driver's table. Prints the verdict.
judge() {
  awk -v tolerance_percent="$tolerance_percent" '
    function refuse(why) { print why; exit 1 }
    /^bytes,/ { for (i = split($0, cells, ","); i > 0; i--) if (cells[i] == "busbw_gbs") column = i }
    column && /^[0-9]+,/ { split($0, cells, ","); expected = cells[column] + 0; sizes++ }
    NF == 13 && $1 ~ /^[0-9]+$/ {
      rows++
      bytes = $1
      # A busy machine only ever slows a measurement, so the better of the two counts.
      measured = ($8 + 0 > $12 + 0 ? $8 : $12) + 0
      # NCCL does not define every collective in place.
      if ($9 == "N/A") unchecked++
      wrong += $9 + $13
    }
    END {
      if (!sizes) refuse("the predict container printed no figures")
      if (rows != sizes) refuse("rank 0 printed " rows + 0 " of " sizes " rows")
      if (wrong) refuse(wrong " values were wrong")
      if (unchecked) refuse("the values were not checked")
      figures = sprintf("busbw %g GB/s at %s bytes, where the profile implies %g", measured, bytes, expected)
      off = measured > expected ? measured - expected : expected - measured
      if (off > expected * tolerance_percent / 100) refuse(figures ": more than " tolerance_percent "% apart")
      print "#wrong 0, " figures
    }'
}

find_job "${1-}"
await_job
rank0=$(pods batch.kubernetes.io/job-completion-index=0)
[[ -n $rank0 ]] || fail "rank 0's pod is gone, and its log with it"
prediction=$(kube logs "$rank0" --container predict) ||
  fail "there is no prediction: a Job with nccl.test.command has no table to check"
table=$(kube logs "$rank0" --container rank) || fail "kubectl cannot read rank 0's log"
verdict=$(printf '%s\n' "$prediction" "$table" | judge) || fail "$verdict"
printf '%s\n' "$table" "PASS: $verdict"
