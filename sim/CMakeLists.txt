find_package(OpenCL REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)

add_library(virial_sim STATIC
  core/bodies.cpp
  core/extent.cpp
  core/frame.cpp
  core/host_memory.cpp
  core/parameters.cpp
  core/reference.cpp
  core/units.cpp
  cpu/cpu_backend.cpp
  cpu/direct.cpp
  cpu/fmm.cpp
  cpu/fmm_tree.cpp
  devices.cpp
  integrate/extrapolation.cpp
  integrate/host_diagnostics.cpp
  integrate/simulation.cpp
  io/binary_file.cpp
  io/body_file.cpp
  io/csv.cpp
  io/formats.cpp
  io/gadget.cpp
  io/hdf5_file.cpp
  io/hdf5_snapshot.cpp
  io/output_file.cpp
  io/set_aside.cpp
  io/text_columns.cpp
  io/text_fields.cpp
  io/text_table.cpp
  io/tipsy.cpp
  io/toml_fields.cpp
  opencl/device_list.cpp
  opencl/direct.cpp
  opencl/fmm.cpp
  opencl/opencl_backend.cpp
  opencl/queue.cpp
  pci.cpp
  room.cpp
  scene/components.cpp
  scene/description.cpp
  scene/disc.cpp
  scene/encounter.cpp
  scene/fit_physics.cpp
  scene/galaxy.cpp
  scene/placement.cpp
  scene/run.cpp
  scene/scene.cpp
  scene/scene_file.cpp
  scene/spheres.cpp
  scene/spheroid.cpp)
target_link_libraries(virial_sim PUBLIC virial_options fmt::fmt TBB::tbb PkgConfig::hdf5 PkgConfig::highway
  PRIVATE OpenCL::OpenCL tomlplusplus::tomlplusplus)
virial_precompile(virial_sim <oneapi/tbb/parallel_for.h>)
file(GLOB opencl_host_sources CONFIGURE_DEPENDS opencl/*.cpp)
set_source_files_properties(${opencl_host_sources} PROPERTIES COMPILE_DEFINITIONS CL_TARGET_OPENCL_VERSION=120)
file(GLOB kernels CONFIGURE_DEPENDS physics/*.inl opencl/kernels/*.cl)
virial_embed(virial_sim kernels ${kernels})

# In the order that they are listed in.
set(scenes collision antennae milky-way-andromeda spiral ring plummer cold-collapse solar-system figure-eight pythagorean)
list(TRANSFORM scenes REPLACE ".+" "${PROJECT_SOURCE_DIR}/assets/scenes/\\0.toml")
virial_embed(virial_sim scenes ${scenes})

# The shared physics uses operators and arrays, which vectors of unknown size lack.
target_compile_definitions(virial_sim PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(VIRIAL_WITH_CUDA)
  target_sources(virial_sim PRIVATE cuda/cuda_backend.cu cuda/device_list.cu cuda/direct.cu cuda/fmm.cu cuda/fmm_tree.cu)
  target_link_libraries(virial_sim INTERFACE $<LINK_ONLY:CUDA::cudart_static>)
  set_target_properties(virial_sim PROPERTIES CUDA_STANDARD_REQUIRED OFF)
else()
  target_sources(virial_sim PRIVATE cuda/without_cuda.cpp)
endif()
