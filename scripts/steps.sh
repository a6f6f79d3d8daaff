# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# Runs checks, goes on after one fails, and counts them all.

passed=0 failed=0 skipped=0
failures=()

# check NAME COMMAND...: counts the command as one test. Its status is the command's.
check() {
  local name=$1
  shift
  echo "== $name"
  if "$@"; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    failures+=("$name")
    return 1
  fi
}

# skip NAME REASON
skip() {
  echo "== $1: skipped, $2"
  skipped=$((skipped + 1))
}

# have_micromamba NAME: true, or else counts NAME as skipped.
have_micromamba() {
  command -v micromamba >/dev/null && return
  skip "$1" "as it needs micromamba"
  return 1
}

# meson_tests NAME DIR [MESON_TEST_OPTION...]: counts each of Meson's tests.
meson_tests() {
  local name=$1 dir=$2 status=0 log=$2/meson-logs/testlog.json ok skips bad
  shift 2
  echo "== $name"
  rm -f "$log"
  meson test -C "$dir" --no-rebuild --print-errorlogs "$@" || status=$?
  ok=$(grep -sc '"result": "OK"' "$log")
  skips=$(grep -sc '"result": "SKIP"' "$log")
  bad=$(grep -svcE '"result": "(OK|SKIP)"' "$log")
  # Meson succeeds when no test matches its options.
  ((bad > 0 || (status == 0 && ok + skips > 0))) || bad=1
  ((bad == 0)) || failures+=("$name")
  passed=$((passed + ok)) failed=$((failed + bad)) skipped=$((skipped + skips))
}

# Prints the counts, and fails if anything did.
conclude() {
  ((failed == 0)) || printf 'FAILED: %s\n' "${failures[@]}"
  echo "$passed passed, $failed failed, $skipped skipped"
  ((failed == 0))
}
