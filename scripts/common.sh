# shellcheck shell=bash
# What scripts/run, scripts/test and CI share. All their own output goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034  # used by the scripts that source this
build_packages=(
  g++ cmake ninja-build pkgconf
  libcli11-dev libfmt-dev nlohmann-json3-dev libhwy-dev libtbb-dev libhdf5-dev libtomlplusplus-dev ocl-icd-opencl-dev
  libglfw3-dev libglew-dev libglm-dev libegl-dev libpng-dev libdeflate-dev libimgui-dev libstb-dev libfreetype-dev
  libegl-mesa0 libglx-mesa0 libgl1-mesa-dri fonts-inter ffmpeg
)

# Installs whichever of the named Debian packages are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing missing packages${as_root[*]:+ with sudo}: ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "Some package lists could not be updated; trying with the others" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# build TARGET [CMAKE_OPTION...]
build() {
  local target=$1
  shift
  if [[ ! -f $root/build/build.ninja ]]; then
    cmake -S "$root" --preset default -DVIRIAL_TESTS=OFF "$@" >&2
  elif (($#)); then
    cmake -S "$root" --preset default "$@" >&2
  fi
  cmake --build "$root/build" --target "$target" >&2
}
