# Everything that builds and tests Virial without root, but for CUDA, the graphics driver and Xvfb.
name: virial
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64 14.*
  - sysroot_linux-64 2.28.*
  - python
  - pip
  - cmake
  - ninja
  - pkg-config
  - cli11
  - eigen
  - fmt
  - nlohmann_json
  - libhwy
  - tbb-devel
  - hdf5
  - tomlplusplus
  - ocl-icd
  - ocl-icd-system
  - opencl-headers
  - clhpp
  - imgui
  - glfw
  - glew
  - glm
  - libegl-devel
  - libgl-devel
  - libopengl-devel
  - libpng
  - zlib
  - libdeflate
  - freetype
  - fontconfig
  - expat
  - font-inter
  - ffmpeg
  # For the tests
  - gtest
  - gmock
  - rapidcheck
  - xdotool
  - pocl-cpu
  - h5py
  - yt
