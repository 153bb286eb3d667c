#!/usr/bin/env bash
# Builds the library without its GPU back end, under AddressSanitizer and UndefinedBehaviorSanitizer.
#
#     scripts/sanitize.sh BUILD_FOLDER JOBS configure|test|test-all
#     scripts/sanitize.sh BUILD_FOLDER JOBS fuzz SECONDS
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
jobs=$2
action=$3

programs=(test_{solver,faults,property,cpu,io})
# The modules that these look into also run in the first three.
[[ $action != test-all ]] || programs+=(test_{pivoting,analysis,scale,plan})
fuzzers=(read_fuzzer load_fuzzer load_seeds)
export ASAN_OPTIONS=allow_addr2line=1:${ASAN_OPTIONS:-}
export UBSAN_OPTIONS=print_stacktrace=1:${UBSAN_OPTIONS:-}

configure() {
  # From then on Ninja runs CMake when it must.
  [[ ! -f $build/build.ninja ]] || return 0
  local version='' runtime=()
  if apt-cache show clang-22 &>/dev/null; then version=-22; fi
  # Older releases have the sanitizers' libraries in Clang's own packages.
  if apt-cache show "libclang-rt$version-dev" &>/dev/null; then runtime=("libclang-rt$version-dev"); fi
  scripts/install-packages.sh "clang$version" "${runtime[@]}"
  CC=clang$version CXX=clang++$version cmake -G Ninja -B "$build" -DCMAKE_BUILD_TYPE=None \
    -DSUNDER_SANITIZE="$1" -DSUNDER_PRECOMPILE=ON -DSUNDER_CUDA=OFF -DSUNDER_MPI=OFF -DSUNDER_PROGRAMS=OFF
}

compile() { cmake --build "$build" --parallel "$jobs" --target "$@"; }

# fuzz OPTIONS...: runs both fuzzers. What they learn and what they find stays in the build folder.
fuzz() {
  local options=(-malloc_limit_mb=256 -timeout=60 -artifact_prefix="$build/" "$@")
  mkdir -p "$build"/inputs/{read,load}
  "$build/bin/load_seeds" "$build/inputs/load"
  "$build/bin/read_fuzzer" "${options[@]}" -max_len=16384 "$build/inputs/read" tests/fuzz/seeds &&
    "$build/bin/load_fuzzer" "${options[@]}" -max_len=8192 "$build/inputs/load" tests/data/version1
}

# run_tests LEFT_OUT: takes GoogleTest's patterns, with colons between them.
run_tests() {
  local program failed=()
  for program in "${programs[@]}"; do
    scripts/run-shards.sh "$jobs" "-*cuda*:Huge.*:$1" "$build/bin/$program" || failed+=("$program")
  done
  ctest --test-dir "$build/tests/c" --parallel "$jobs" --output-on-failure --no-tests=error || failed+=(C)
  fuzz -runs=0 || failed+=("the fuzzers' seeds")
  if ((${#failed[@]} > 0)); then
    printf 'Failed: %s\n' "${failed[@]}" >&2
    exit 1
  fi
}

case $action in
  configure) configure ON ;;
  test | test-all)
    configure ON
    compile "${programs[@]}" "${fuzzers[@]}" tests/c/all
    if [[ $action == test ]]; then
      export SUNDER_PROPERTY_CASES=${SUNDER_PROPERTY_CASES:-200}
      run_tests "$(grep '^[^#]' tests/slow-when-sanitized.txt | paste -sd:)"
    else
      run_tests ''
    fi
    ;;
  fuzz)
    configure FUZZ
    compile "${fuzzers[@]}"
    fuzz -max_total_time="$4" -print_final_stats=1
    ;;
  *)
    echo "$action is none of configure, test, test-all and fuzz" >&2
    exit 2
    ;;
esac
