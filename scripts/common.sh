# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
# Sourced by every script: the project's root, its packages, and building.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/packages.sh
source "$root/scripts/packages.sh"

# configure DIR [MESON_OPTION...]: sets DIR up afresh or anew, so that new packages are found.
configure() {
  local dir=$1 log
  shift
  [[ ! -f $dir/build.ninja ]] || set -- --reconfigure "$@"
  log=$(meson setup "$@" "$dir" "$root" 2>&1) || {
    echo "$log" >&2
    return 1
  }
}

# build DIR [MESON_OPTION...]
build() {
  configure "$@" && ninja -C "$1" >&2
}
