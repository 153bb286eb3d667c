#!/usr/bin/env bash
# Runs a GoogleTest program as several processes at once, each with a share of its tests, and fails
# if any of them does, or if the filter matches no test.
#
#     scripts/run-shards.sh SHARDS FILTER [WRAPPER...] PROGRAM
set -euo pipefail
shards=$1
export GTEST_FILTER=$2
shift 2

echo "== $*"
if [[ $("${@: -1}" --gtest_list_tests) != *$'\n  '* ]]; then
  echo "No test matches $GTEST_FILTER" >&2
  exit 1
fi

# A lone process shows each test as it ends.
((shards > 1)) || exec "$@"

# Each shard's output appears in one piece.
seq 0 $((shards - 1)) | GTEST_TOTAL_SHARDS=$shards xargs -P "$shards" -I {} bash -c '
  output=$(GTEST_SHARD_INDEX={} "$@" --gtest_brief=1 2>&1) && status=0 || status=1
  echo "$output"
  exit $status' shard "$@"
