#!/usr/bin/env bash
# Runs every linter over the tracked files, and fails at the end if any of them did.
#
#     scripts/lint.sh BUILD_FOLDER JOBS
#
# If TIDY_SINCE names a commit of this clone, clang-tidy takes only the code that has changed since.
set -euo pipefail
cd "$(dirname "$0")/.."
build=$1
jobs=$2

# Version 22 skips the system's headers, which halves the time.
version=''
if apt-cache show clang-tidy-22 &>/dev/null; then version=-22; fi
tidy=clang-tidy$version
scripts/install-packages.sh git clang-format "clang$version" "$tidy" python3-venv
tools=$build/lint-tools
[[ -x $tools/bin/pip ]] || python3 -m venv "$tools"
"$tools/bin/pip" install --quiet --disable-pip-version-check -r scripts/lint-requirements.txt

failed=()
# check NAME PATTERNS COMMAND...: runs the command on the files that match the patterns.
check() {
  local name=$1 patterns
  read -ra patterns <<<"$2"
  shift 2
  echo "== $name"
  git ls-files -z -- "${patterns[@]}" | xargs -0 "$@" || failed+=("$name")
}

sources='*.c *.h *.cpp *.hpp *.cu *.cuh'
check "include direction" "$sources" python3 scripts/check_includes.py
check clang-format "$sources" clang-format --dry-run --Werror
check ruff '*.py *.pyi' "$tools/bin/ruff" check
check "ruff format" '*.py *.pyi' "$tools/bin/ruff" format --check
# The types of NumPy and matplotlib come from .venv, which `make lint` prepares.
check mypy '*.py *.pyi :!tests' "$tools/bin/mypy" --python-executable .venv/bin/python

only=()
if git cat-file -e "${TIDY_SINCE:-}^{commit}" 2>/dev/null && git diff --quiet "$TIDY_SINCE" -- .clang-tidy; then
  mapfile -t only < <(echo --only && git diff --name-only "$TIDY_SINCE")
fi
python3 scripts/tidy_commands.py "$build" "$tools" "clang++$version" "${only[@]}"

# clang-tidy needs a file's compile command, which a source has only where its libraries were found.
chosen=''
for source in $(git ls-files '*.c' '*.cpp'); do
  if grep -qF "/$source\"" "$tools/compile_commands.json"; then
    chosen+=" $source"
  elif ! grep -qF "/$source\"" "$build/compile_commands.json"; then
    echo "$source is not part of this build, so clang-tidy leaves it out"
  fi
done
[[ -z $chosen ]] || check clang-tidy "$chosen" -t -n 1 -P "$jobs" \
  "$tidy" -p "$tools" --quiet --extra-arg=-fno-caret-diagnostics

if ((${#failed[@]} > 0)); then
  printf 'Failed: %s\n' "${failed[@]}" >&2
  exit 1
fi
