# shellcheck shell=bash
# What the scripts and CI share. All their own output goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(
  g++ cmake ninja-build pkgconf
  libcli11-dev libfmt-dev nlohmann-json3-dev libhwy-dev libtbb-dev libhdf5-dev libtomlplusplus-dev ocl-icd-opencl-dev
  libglfw3-dev libglew-dev libglm-dev libegl-dev libpng-dev libdeflate-dev libimgui-dev libstb-dev libfreetype-dev
  libegl-mesa0 libglx-mesa0 libgl1-mesa-dri fonts-inter ffmpeg
)
# shellcheck disable=SC2034  # used by the scripts that source this
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev xvfb xauth xdotool python3-h5py python3-yt pocl-opencl-icd)

# Installs whichever of the named Debian packages are missing.
install_packages() {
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

# Makes .conda/ from environment.yml, again whenever that changes, and enters it.
enter_conda() {
  local tool=$1 prefix=$root/.conda hook
  if ! cmp -s "$root/environment.yml" "$prefix/environment.yml"; then
    echo "Installing what the build needs into $prefix with $tool" >&2
    rm -rf "$prefix" "$root/build/CMakeCache.txt" "$root/build/build.ninja"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env create -q -p "$prefix" -f "$root/environment.yml" >&2
    cp "$root/environment.yml" "$prefix"
  fi
  # By hand, as each of the three tools activates in its own way. The hooks read unset variables.
  export CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH
  set +eu
  # shellcheck disable=SC1090
  for hook in "$prefix"/etc/conda/activate.d/*.sh; do source "$hook" >&2; done
  set -eu
}

# Provides what the build needs, and under apt also the named packages, which environment.yml has anyway.
provide() {
  local tool
  tool=$(type -P "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}" | head -n 1) || true
  if [[ -z ${VIRIAL_CONDA:-} && ! -d $root/.conda ]] && command -v apt-get >/dev/null; then
    install_packages "${build_packages[@]}" "$@"
    unset CONDA_PREFIX # the tests would take its Python
  elif [[ $tool || -d $root/.conda ]]; then
    enter_conda "${tool:-micromamba}"
  else
    echo "Found no micromamba, mamba or conda. Install one, or the equivalents of: ${build_packages[*]} $*" >&2
  fi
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

# Runs a command on a display of its own, as the window tests move the pointer.
on_own_display() {
  if command -v xvfb-run >/dev/null; then
    VIRIAL_TEST_WINDOW=1 env -u WAYLAND_DISPLAY XDG_SESSION_TYPE=x11 xvfb-run -a -s "-screen 0 1280x800x24 -noreset" "$@"
  else
    echo "There is no xvfb-run, so the window tests are skipped" >&2
    "$@"
  fi
}
