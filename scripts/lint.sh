# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# The lint stage of scripts/test.

# on_files PATTERNS COMMAND...: runs the command on the tracked files that match.
on_files() {
  local patterns
  read -ra patterns <<<"$1"
  shift
  git ls-files -z -- "${patterns[@]}" | xargs -0 -r "$@"
}

# Every source in the build's compilation database, which holds the kernels by way of the
# stand-in runtime.
tidy() {
  build build -Dtests=enabled -Dtools=enabled &&
    on_files '*.c *.cc *.cpp' -n 1 -P "$(nproc)" clang-tidy -p build --quiet 2>&1 |
    sed '/warnings\? generated/d'
}

ruff_check() {
  local prefix
  prefix=$(conda_prefix ruff ruff=0.16) && "$prefix/bin/ruff" check && "$prefix/bin/ruff" format --check
}

stage_lint() {
  # shellcheck disable=SC2154
  check "install the linters" install_packages "${lint_packages[@]}" || return
  check clang-format on_files '*.c *.h *.cc *.cpp *.hpp *.hip' clang-format --dry-run --Werror
  check clang-tidy tidy
  check shellcheck on_files 'scripts .ci *.sh' shellcheck -x
  check mypy on_files '*.py *.pyi :!tests' mypy
  have_micromamba ruff && check ruff ruff_check
}
