# shellcheck shell=bash
# Finds a CUDA compiler that suits the driver, the cards and the C++ compiler, and fetches one into .cuda/ if there is
# none. docs/install.md has the rules. Compute capabilities are written without their dot, as 86.

toolkits=${VIRIAL_CUDA_FOLDER:-${root:?}/.cuda}

say() { echo "CUDA: $*" >&2; }

# The driver's major version, or nothing. Debian packages nvidia-smi apart from the driver.
driver_version() {
  { nvidia-smi --query-gpu=driver_version --format=csv,noheader || cat /sys/module/nvidia/version || true; } 2>/dev/null |
    sed -n 's/^\([0-9][0-9]*\)\..*/\1/p' | sed -n 1p
}

# Of the cards that some toolkit serves, oldest first.
card_capabilities() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader || true; } 2>/dev/null |
    sed -n 's/^\([5-9]\|[1-9][0-9]\)\.\([0-9]\)$/\1\2/p' | sort -nu | xargs
}

# nvcc_fault NVCC DRIVER [CAPABILITY...] prints why that compiler will not do, or nothing.
nvcc_fault() {
  local nvcc=$1 driver=$2 release card known
  release=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\)\..*/\1/p')
  if ((${release:-0} < 12)); then
    echo "it is older than CUDA 12"
  elif ((release >= 13 && driver < 580)); then
    echo "CUDA $release needs driver 580 or later, not $driver"
  else
    known=$("$nvcc" --list-gpu-arch)
    for card in "${@:3}"; do
      grep -qx "compute_$card" <<<"$known" || { echo "it makes no code for compute capability $card" && return; }
    done
    "$nvcc" ${CUDAHOSTCXX:+"-ccbin=$CUDAHOSTCXX"} -std=c++20 -x cu -include cmath -c /dev/null -o /dev/null >/dev/null 2>&1 ||
      echo "it does not work with this C++ compiler and C library"
  fi
}

# toolkit_for DRIVER [CAPABILITY...] prints which to fetch: 13, 12, or 12-gcc, which brings its own GCC and C headers.
toolkit_for() {
  local driver=$1 oldest_card=${2:-0} gcc glibc
  gcc=$("${CXX:-g++}" -dumpversion)
  glibc=$(getconf GNU_LIBC_VERSION)
  if ((driver >= 580 && oldest_card >= 75 && ${gcc%%.*} <= 15)); then
    echo 13
  elif [[ -n ${CONDA_BUILD_SYSROOT:-} ]] || ((${gcc%%.*} <= 14 && ${glibc##*.} < 41)); then
    echo 12
  else
    echo 12-gcc
  fi
}

# pip_install FOLDER PACKAGE... Debian's Python comes without pip, whose wheel can be had without root.
pip_install() {
  local pip=(python3 -m pip)
  if ! "${pip[@]}" --version >/dev/null 2>&1; then
    (cd "$1" && apt-get download -qq python3-pip-whl && dpkg-deb --extract python3-pip-whl_*.deb pip) || return
    pip=(python3 "$(echo "$1"/pip/usr/share/python-wheels/pip-*.whl)/pip")
  fi
  PIP_ROOT_USER_ACTION=ignore "${pip[@]}" install --quiet --only-binary :all: --target "$1/python" "${@:2}"
}

# conda_install FOLDER PACKAGE... makes FOLDER/conda, through conda's own library where there is no conda.
conda_install() {
  local tool
  tool=$(conda_tool)
  if [[ $tool ]]; then
    "$tool" create -q -y -p "$1/conda" --override-channels -c conda-forge "${@:2}"
  else
    pip_install "$1" py-rattler && PYTHONPATH=$1/python python3 "$root/scripts/conda_install.py" "$1/conda" "${@:2}"
  fi
}

# fetch_toolkit KIND FOLDER leaves the compiler at FOLDER/toolkit/bin/nvcc.
fetch_toolkit() {
  local packages=(cuda-nvcc-impl=12.9 cuda-cudart-dev cuda-cccl) size="100 MB"
  if [[ $1 == 13 ]]; then
    say "fetching NVIDIA's CUDA 13.2 compiler from PyPI into $2 (115 MB; VIRIAL_FETCH_CUDA=0 declines)"
    pip_install "$2" 'cuda-toolkit[nvcc,cudart,cccl,crt,nvvm]==13.2.*' && ln -s python/nvidia/cu13 "$2/toolkit"
    return
  fi
  [[ $1 == 12 ]] || { packages+=(gxx_impl_linux-64=12 sysroot_linux-64=2.28) && size="with a GCC for it, 220 MB"; }
  say "fetching NVIDIA's CUDA 12.9 compiler from conda-forge into $2 ($size; VIRIAL_FETCH_CUDA=0 declines)"
  conda_install "$2" "${packages[@]}" && ln -s conda "$2/toolkit" || return
  # nvcc looks for gcc beside itself first.
  [[ $1 == 12 ]] || ln -sf x86_64-conda-linux-gnu-g++ "$2/toolkit/bin/gcc"
}

system_nvcc() { type -P "${CUDACXX:-nvcc}" "${CUDAToolkit_ROOT:-/usr/local/cuda}/bin/nvcc" | sed -n 1p || true; }

# choose_nvcc DRIVER [CAPABILITY...] prints the compiler to build with, or fails and says why.
choose_nvcc() {
  local nvcc fault kind folder
  (($1 >= 525)) || { say "left out, as it needs NVIDIA's driver 525 or later, not $1" && return 1; }
  nvcc=$(system_nvcc)
  if [[ $nvcc && ${VIRIAL_FETCH_CUDA:-} != 1 ]]; then
    fault=$(nvcc_fault "$nvcc" "$@")
    [[ $fault ]] || { echo "$nvcc" && return; }
    say "$nvcc will not do: $fault"
  fi
  [[ ${VIRIAL_FETCH_CUDA:-} != 0 ]] || { say "left out, as VIRIAL_FETCH_CUDA is 0" && return 1; }

  kind=$(toolkit_for "$@")
  folder=$toolkits/$kind
  if [[ ! -e $folder/whole ]]; then
    if ! { rm -rf "$folder" && mkdir -p "$folder" && fetch_toolkit "$kind" "$folder" >&2 && touch "$folder/whole"; }; then
      say "left out, as its compiler could not be fetched; the next build tries again"
      return 1
    fi
  fi
  fault=$(nvcc_fault "$folder/toolkit/bin/nvcc" "$@")
  [[ -z $fault ]] || { say "left out, as the fetched compiler will not do: $fault" && return 1; }
  realpath "$folder/toolkit/bin/nvcc"
}

# Prints this machine's compiler, or nothing. Without a driver, any that is installed serves to build for others.
nvcc_for_this_machine() {
  local driver cards
  driver=$(driver_version)
  read -ra cards <<<"$(card_capabilities)"
  if [[ $driver || ${VIRIAL_FETCH_CUDA:-} == 1 ]]; then
    choose_nvcc "${driver:-525}" "${cards[@]}" || true
  elif [[ $(system_nvcc) && -z $(nvcc_fault "$(system_nvcc)" 580) ]]; then
    system_nvcc
  fi
}
