#!/usr/bin/env bash
# What CI cannot do: runs the GPU's tests under compute-sanitizer, on the code of older cards, and on
# MPI ranks that share the card.
#
#     scripts/test-gpu.sh BUILD_FOLDER JOBS [memcheck] [racecheck] [75] [80] [ranks]
#
# Without a choice it takes all five steps. For the first four, PROGRAMS may name some of the test
# programs, and TESTS some of their tests, as GoogleTest's patterns with colons between them.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
jobs=$2
shift 2
(($# > 0)) || set -- memcheck racecheck 75 80 ranks
read -ra programs <<<"${PROGRAMS:-test_cuda test_solver test_pivoting test_faults test_property}"

# Without a GPU every test below would be skipped, and pass.
nvidia-smi --list-gpus

failed=()
# run STEP FOLDER SHARDS WRAPPER...: runs each program's GPU tests, except those that fill the card.
run() {
  local step=$1 folder=$2 shards=$3 program filter
  shift 3
  for program in "${programs[@]}"; do
    case $program in
      test_cuda) filter='*' ;;
      test_pivoting) filter='*gpu*' ;;
      *) filter='*cuda*' ;;
    esac
    scripts/run-shards.sh "$shards" "${TESTS:-$filter}-Huge.*:FullCard.*" "$@" "$folder/bin/$program" ||
      failed+=("$step $program")
  done
}

for step in "$@"; do
  case $step in
    memcheck | racecheck)
      # Under memcheck, processes that share a card get less done together than one alone.
      # The chosen tests may never call CUDA. Some make its calls fail, and so does NCCL.
      run "$step" "$build" 1 compute-sanitizer --tool "$step" --error-exitcode 1 --require-cuda-init no \
        --report-api-errors no
      ;;
    75 | 80)
      # The driver compiles PTX for whatever card is there: 75 has no tensor cores, and 80 the older ones.
      folder=$build/compute_$step
      cmake -B "$folder" -DSUNDER_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES="$step-virtual"
      cmake --build "$folder" --parallel "$jobs" --target "${programs[@]}"
      # Each shard holds a context of its own on the card.
      run "$step" "$folder" $((jobs < 8 ? jobs : 8))
      ;;
    ranks)
      for ranks in 1 2 4; do
        # Each half has the launcher's time limit to itself.
        for filter in '-*Corpus*' '*Corpus*'; do
          SUNDER_TEST_DEVICE=cuda scripts/mpirun.sh "$ranks" "$build/bin/test_mpi" --gtest_filter="$filter" ||
            failed+=("$ranks ranks $filter")
        done
      done
      ;;
    *)
      echo "$step is none of memcheck, racecheck, 75, 80 and ranks" >&2
      exit 2
      ;;
  esac
done

if ((${#failed[@]} > 0)); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
