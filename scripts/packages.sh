# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2034
# What the scripts need from Debian or Ubuntu and from conda-forge, and how they get it.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/nsrdetect

build_packages=(
  gcc g++ python3 meson ninja-build pkg-config python3-dev python3-numpy
  libgstreamer1.0-dev libgstreamer-plugins-base1.0-dev libjson-glib-dev libcairo2-dev
  libavformat-dev libavcodec-dev libavutil-dev libswresample-dev
  libsoxr-dev libprotobuf-c-dev protobuf-c-compiler
  gstreamer1.0-tools gstreamer1.0-plugins-base gstreamer1.0-plugins-good fonts-dejavu-core
)
test_packages=(
  python3-gi gir1.2-gstreamer-1.0 gstreamer1.0-plugins-bad ffmpeg flac sox git melt parallel
  python3-pydub asterisk-core-sounds-fr-wav asterisk-moh-opsound-wav
)
install_test_packages=(python3-mesonpy python3-pip python3-venv patchelf)
amd_packages=(clang-19 lld-19 libamdhip64-dev)
kernel_check_packages=(clang-22 lld-22 hipcc)
lint_packages=(git clang-format clang-tidy shellcheck mypy)
aarch64_packages=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross)
bench_packages=(
  ffmpeg sox libsox-fmt-base gstreamer1.0-plugins-bad asterisk-core-sounds-fr-wav wesnoth-1.16-music
)
python_peers=(python=3.12 librosa pydub pytorch-cpu meson-python pip)

# install_packages PACKAGE...: installs those that are missing.
install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here; going on as if the equivalents of these were installed: $*" >&2
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update, though the others may hold all that is needed.
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_prefix NAME SPEC...: prints the folder that holds these conda-forge packages.
conda_prefix() {
  local prefix=$cache/$1
  shift
  if [[ $(cat "$prefix/specs" 2>/dev/null) != "$*" ]]; then
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge --override-channels "$@" >&2 || return
    echo "$*" >"$prefix/specs"
  fi
  echo "$prefix"
}
