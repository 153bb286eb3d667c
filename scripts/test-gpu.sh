#!/usr/bin/env bash
# What CI cannot do: runs the GPU's tests under compute-sanitizer, and on the code of older cards.
#
#     scripts/test-gpu.sh BUILD_FOLDER JOBS
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
jobs=$2

# Without a GPU every test below would be skipped, and pass.
nvidia-smi --list-gpus

# run FOLDER COMMAND...: runs each program's GPU tests behind the command.
run() {
  local folder=$1
  shift
  "$@" "$folder/bin/test_cuda" --gtest_brief=1
  "$@" "$folder/bin/test_solver" --gtest_brief=1 --gtest_filter='*cuda*'
  "$@" "$folder/bin/test_pivoting" --gtest_brief=1 --gtest_filter='*gpu*'
}

for tool in memcheck racecheck; do
  run "$build" compute-sanitizer --tool "$tool" --error-exitcode 1
done

# The driver compiles PTX for whatever card is there: 75 has no tensor cores, and 80 the older ones.
for architecture in 75 80; do
  folder=$build/compute_$architecture
  cmake -B "$folder" -DSUNDER_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES="$architecture-virtual"
  cmake --build "$folder" --parallel "$jobs" --target test_cuda test_solver test_pivoting
  run "$folder" env
done
