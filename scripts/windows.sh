# shellcheck shell=bash
# Gets what a build for Windows needs into .cache/windows: a compiler from conda-forge, and libraries that it builds from
# Debian's source packages. It is sourced after common.sh.

kit=${root:?}/.cache/windows
windows_packages=(wine wine64 nsis unzip binutils-mingw-w64-x86-64 dpkg-dev debian-archive-keyring librsvg2-bin
  icoutils mingw-w64-common xvfb xauth xdotool)
windows_sources=(cfitsio fmtlib freetype glew glfw3 googletest hdf5 highway imgui libaec libdeflate libjpeg-turbo
  libpng1.6 onetbb rapidcheck zlib)

export WINEPREFIX=$kit/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=;winedbg.exe=d'

# Those of Debian 13, from the mirror that this system uses, with package lists of its own.
fetch_windows_sources() {
  local mirror apt=(apt-get -qq -o "Dir::Etc::SourceList=$kit/apt/sources.list" -o "Dir::Etc::SourceParts=$kit/apt/none"
    -o "Dir::State::Lists=$kit/apt/lists" -o "Dir::Cache=$kit/apt" -o "APT::Sandbox::User=$(id -un)")
  # shellcheck disable=SC2016  # apt's own variable
  mirror=${VIRIAL_DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
  [[ $mirror ]] || { echo "Name a mirror of Debian in VIRIAL_DEBIAN_MIRROR, or run apt-get update" >&2 && return 1; }
  rm -rf "$kit/apt" "$kit/sources"
  mkdir -p "$kit"/apt/{lists/partial,none} "$kit/sources"
  echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$kit/apt/sources.list"
  "${apt[@]}" update
  (cd "$kit/sources" && "${apt[@]}" source "${windows_sources[@]}")
}

build_windows_libraries() {
  rm -rf "$kit/build" "$kit/libraries"
  fetch_windows_sources &&
    cmake -G Ninja -S "$root/packaging/windows/libraries" -B "$kit/build" -DCMAKE_BUILD_TYPE=Release \
      --toolchain "$root/packaging/windows/toolchain.cmake" -DSOURCES="$kit/sources" --install-prefix "$kit/libraries" &&
    cmake --build "$kit/build" --parallel 2 --target install
}

provide_for_windows() {
  local recipe=$root/packaging/windows/libraries/CMakeLists.txt
  # shellcheck disable=SC2154  # from common.sh
  install_packages "${build_packages[@]}" "${windows_packages[@]}"
  mkdir -p "$kit"
  if [[ ! -x $kit/conda/bin/x86_64-w64-mingw32-g++ ]]; then
    echo "Fetching GCC for Windows from conda-forge into $kit" >&2
    conda_install "$kit" gxx_impl_win-64=15.2 >&2
  fi
  [[ -d $WINEPREFIX ]] || env -u DISPLAY wine wineboot --init >&2
  cmp -s "$recipe" "$kit/libraries/recipe" && return
  echo "Building the libraries for Windows in $kit" >&2
  build_windows_libraries >"$kit/libraries.log" 2>&1 || { tail -n 40 "$kit/libraries.log" >&2 && return 1; }
  cp "$recipe" "$kit/libraries/recipe"
  rm -rf "$kit"/{apt,build,sources}
}
