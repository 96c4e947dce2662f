# shellcheck shell=bash
# What the scripts and CI share. All their own output goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck source=scripts/cuda.sh
source "$root/scripts/cuda.sh"

build_packages=(
  g++ cmake ninja-build pkgconf python3
  libcli11-dev libfmt-dev nlohmann-json3-dev libhwy-dev libtbb-dev libhdf5-dev libtomlplusplus-dev ocl-icd-opencl-dev
  opencl-clhpp-headers libeigen3-dev libcfitsio-dev
  libglfw3-dev libglew-dev libglm-dev libegl-dev libpng-dev libdeflate-dev libimgui-dev libstb-dev libfreetype-dev
  libfontconfig-dev libturbojpeg0-dev libegl-mesa0 libglx-mesa0 libgl1-mesa-dri fonts-inter xplanet-images ffmpeg
)
python_packages=(libdlpack-dev)
# shellcheck disable=SC2034  # used by the scripts that source this
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev xvfb xauth xdotool python3-h5py python3-yt python3-astropy pocl-opencl-icd
  fontconfig fonts-dejavu-core fonts-droid-fallback "${python_packages[@]}" python3-dev pybind11-dev python3-pytest python3-matplotlib
  libopenmpi-dev openmpi-bin)

missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || echo "$package"
  done
}

# Installs whichever of the named Debian packages are missing.
install_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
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
  export CUDAHOSTCXX=$CXX
}

conda_tool() { type -P "${MAMBA_EXE:-micromamba}" mamba "${CONDA_EXE:-conda}" | sed -n 1p || true; }

# Debian before 12 and Ubuntu before 24.04 lack some of the libraries.
apt_is_recent() (
  command -v apt-get >/dev/null || return
  # shellcheck disable=SC1091
  source /etc/os-release
  [[ ${UBUNTU_CODENAME:-${VERSION_CODENAME:-}} != @(buster|bullseye|bionic|focal|jammy) ]]
)

# Provides what the build needs, and under apt also the named packages, which environment.yml has anyway.
provide() {
  local tool
  tool=$(conda_tool)
  if [[ -z ${VIRIAL_CONDA:-} && ! -d $root/.conda ]] && apt_is_recent; then
    install_packages "${build_packages[@]}" "$@"
    unset CONDA_PREFIX # the tests would take its Python
  elif [[ $tool || -d $root/.conda ]]; then
    enter_conda "${tool:-micromamba}"
  else
    echo "This system needs micromamba, mamba or conda, or else the equivalents of: ${build_packages[*]} $*" >&2
  fi
}

# The tests read our snapshots with these too. Debian has neither, so they come from their makers' wheels.
provide_snapshot_readers() {
  local folder=$root/.cache/readers${CONDA_PREFIX:+-conda}
  [[ ! -d $folder/python ]] || return 0
  echo "Installing pynbody and swiftsimio for the tests into $folder (about 600 MB)" >&2
  mkdir -p "$folder"
  PATH=${CONDA_PREFIX:-/usr}/bin:$PATH pip_install "$folder" --no-compile pynbody swiftsimio >&2 ||
    echo "They could not be installed, so their tests will be skipped" >&2
}

# configure PRESET FOLDER NVCC [CMAKE_OPTION...] starts afresh when the CUDA compiler, or the want of one, is new.
configure() {
  local preset=$1 folder=$root/$2 nvcc=$3 cuda=(-DVIRIAL_CUDA=OFF)
  shift 3
  [[ -z $nvcc ]] || cuda=(-DVIRIAL_CUDA=ON -DCMAKE_CUDA_COMPILER="$nvcc")
  if [[ ! -f $folder/build.ninja || $(cat "$folder/nvcc" 2>/dev/null) != "$nvcc $(card_capabilities)" ]]; then
    rm -rf "$folder/CMakeCache.txt" "$folder/build.ninja" "$folder/CMakeFiles"
    cmake -S "$root" --preset "$preset" -DVIRIAL_TESTS=OFF "${cuda[@]}" "$@" >&2
    echo "$nvcc $(card_capabilities)" >"$folder/nvcc"
  elif (($#)); then
    cmake -S "$root" --preset "$preset" "$@" >&2
  fi
}

# build TARGET [CMAKE_OPTION...]
build() {
  configure default build "$(nvcc_for_this_machine)" "${@:2}"
  cmake --build "$root/build" --target "$1" >&2
}
