find_package(TBB REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)

add_library(virial_sim STATIC
  core/bodies.cpp
  core/extent.cpp
  core/frame.cpp
  core/parameters.cpp
  core/reference.cpp
  cpu/cpu_backend.cpp
  cpu/direct.cpp
  cpu/fmm.cpp
  cpu/fmm_tree.cpp
  devices.cpp
  integrate/extrapolation.cpp
  integrate/simulation.cpp
  io/binary_file.cpp
  io/gadget.cpp
  io/hdf5_file.cpp
  io/hdf5_snapshot.cpp
  io/tipsy.cpp
  io/body_file.cpp
  io/csv.cpp
  io/formats.cpp
  io/output_file.cpp
  io/text_columns.cpp
  io/text_fields.cpp
  io/text_table.cpp
  scene/built_in.cpp
  scene/disc.cpp
  scene/fit_physics.cpp
  scene/galaxy.cpp
  scene/placement.cpp
  scene/plummer.cpp
  scene/scene.cpp
  scene/spheroid.cpp)
target_link_libraries(virial_sim PUBLIC virial_options fmt::fmt TBB::tbb PkgConfig::hdf5 PkgConfig::highway)
# The shared physics uses operators and arrays, which vectors of unknown size lack.
target_compile_definitions(virial_sim PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(VIRIAL_WITH_CUDA)
  target_sources(virial_sim PRIVATE cuda/cuda_backend.cu cuda/device_list.cu cuda/direct.cu cuda/fmm.cu cuda/fmm_tree.cu)
  set_target_properties(virial_sim PROPERTIES CUDA_STANDARD_REQUIRED OFF)
else()
  target_sources(virial_sim PRIVATE cuda/without_cuda.cpp)
endif()
