find_path(OPENCL_INCLUDE_DIR CL/opencl.hpp REQUIRED)
find_package(TBB REQUIRED)
pkg_check_modules(cfitsio REQUIRED IMPORTED_TARGET cfitsio)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(hdf5 REQUIRED IMPORTED_TARGET hdf5)

add_library(virial_sim STATIC
  analysis/bound_mass.cpp
  analysis/cluster.cpp
  analysis/debris.cpp
  analysis/haloes.cpp
  analysis/isolated.cpp
  analysis/overdensity.cpp
  analysis/power_spectrum.cpp
  analysis/structure.cpp
  compute/context.cpp
  compute/cpu/cpu_context.cpp
  compute/opencl/device_list.cpp
  compute/opencl/one_kernel.cpp
  compute/opencl/opencl_context.cpp
  compute/opencl/programs.cpp
  core/bodies.cpp
  core/calendar.cpp
  core/centre.cpp
  core/close_pairs.cpp
  core/columns.cpp
  core/cosmos.cpp
  core/elements.cpp
  core/ewald.cpp
  core/extent.cpp
  core/fourier.cpp
  core/host_memory.cpp
  core/parameters.cpp
  core/part.cpp
  core/periodic.cpp
  core/primaries.cpp
  core/ranks.cpp
  core/reference.cpp
  core/reference_frame.cpp
  core/shares.cpp
  core/unit_names.cpp
  core/units.cpp
  devices.cpp
  engine/engine.cpp
  integrate/block_steps.cpp
  integrate/extrapolation.cpp
  integrate/force_calculator.cpp
  integrate/host_diagnostics.cpp
  integrate/hybrid/close_groups.cpp
  integrate/hybrid/crowd.cpp
  integrate/hybrid/hybrid_steps.cpp
  integrate/hybrid/scales.cpp
  integrate/hybrid/sun.cpp
  integrate/hybrid/swarm.cpp
  integrate/hybrid/swarm_bulges.cpp
  integrate/leapfrogs.cpp
  integrate/planets/planet_steps.cpp
  integrate/planets/wisdom_holman.cpp
  integrate/simulation.cpp
  integrate/simulation_steps.cpp
  integrate/steppers.cpp
  integrate/subsystem.cpp
  integrate/suitability.cpp
  io/binary_file.cpp
  io/body_file.cpp
  io/catalogues/astrometry.cpp
  io/catalogues/catalogues.cpp
  io/catalogues/element_table.cpp
  io/catalogues/exoplanets.cpp
  io/catalogues/fits_rows.cpp
  io/catalogues/horizons.cpp
  io/catalogues/mercury.cpp
  io/catalogues/mpc.cpp
  io/catalogues/orbiters.cpp
  io/catalogues/table.cpp
  io/catalogues/text_rows.cpp
  io/csv.cpp
  io/field_tables.cpp
  io/formats.cpp
  io/gadget.cpp
  io/hdf5_columns.cpp
  io/hdf5_conventions.cpp
  io/hdf5_file.cpp
  io/hdf5_output.cpp
  io/hdf5_settings.cpp
  io/hdf5_snapshot.cpp
  io/run_settings.cpp
  io/set_aside.cpp
  io/setting_keys.cpp
  io/snapshot_parts.cpp
  io/text_columns.cpp
  io/text_fields.cpp
  io/text_numbers.cpp
  io/text_preamble.cpp
  io/text_table.cpp
  io/text_times.cpp
  io/text_units.cpp
  io/tipsy.cpp
  io/toml_fields.cpp
  io/toml_limits.cpp
  io/toml_overrides.cpp
  io/toml_values.cpp
  modules/box/box.cpp
  modules/collisions/collisions.cpp
  modules/collisions/merging.cpp
  modules/external/external.cpp
  modules/fields/field_values.cpp
  modules/fields/fields.cpp
  modules/fields/friction.cpp
  modules/gravity/direct/cpu_sums.cpp
  modules/gravity/direct/cuda_sums.cpp
  modules/gravity/direct/direct.cpp
  modules/gravity/direct/few_targets.cpp
  modules/gravity/direct/tiled_sums.cpp
  modules/gravity/gravity.cpp
  modules/gravity/multipole/cpu_walk.cpp
  modules/gravity/multipole/ghosts.cpp
  modules/gravity/multipole/multipole.cpp
  modules/gravity/multipole/warp_pass.cpp
  modules/mesh/mesh.cpp
  modules/mesh/split.cpp
  modules/modules.cpp
  modules/relativity/relativity.cpp
  modules/rock/materials.cpp
  modules/rock/rock.cpp
  modules/sph/fluids.cpp
  modules/sph/gas.cpp
  modules/sph/gas_columns.cpp
  modules/sph/gas_steps.cpp
  modules/star_formation/star_formation.cpp
  pci.cpp
  ranks/domains.cpp
  room.cpp
  scene/assembly.cpp
  scene/census.cpp
  scene/check_events.cpp
  scene/clocks.cpp
  scene/clumps.cpp
  scene/component_keys.cpp
  scene/components.cpp
  scene/cutout.cpp
  scene/description.cpp
  scene/disc.cpp
  scene/encounter.cpp
  scene/fit_physics.cpp
  scene/galaxy.cpp
  scene/gas.cpp
  scene/give_way.cpp
  scene/in_orbit.cpp
  scene/key_help.cpp
  scene/king.cpp
  scene/linear_spectrum.cpp
  scene/orbits.cpp
  scene/periodic.cpp
  scene/placement.cpp
  scene/polytrope.cpp
  scene/real_sky.cpp
  scene/resample.cpp
  scene/rocky_planet.cpp
  scene/run.cpp
  scene/scene.cpp
  scene/scene_file.cpp
  scene/settle_physics.cpp
  scene/shells.cpp
  scene/small_scales.cpp
  scene/spheres.cpp
  scene/spheroid.cpp
  scene/stars.cpp
  scene/universe.cpp
  scene/view.cpp
  scene/view_keys.cpp
  settings/choices.cpp
  settings/refusals.cpp
  settings/setting.cpp
  sky/carrier.cpp
  sky/solar_system.cpp
  sky/stored_state.cpp
  state/store.cpp
  state/transfer.cpp
  tree/order.cpp
  tree/tree.cpp)
target_link_libraries(virial_sim PUBLIC virial_common TBB::tbb PkgConfig::hdf5 PkgConfig::highway
  PRIVATE PkgConfig::cfitsio Eigen3::Eigen tomlplusplus::tomlplusplus)
target_include_directories(virial_sim SYSTEM PRIVATE ${OPENCL_INCLUDE_DIR})
virial_unite(virial_sim)
# Highway includes these once for each instruction set.
set_source_files_properties(modules/gravity/direct/cpu_sums.cpp modules/gravity/multipole/cpu_walk.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels.inl)
virial_kernels(virial_sim kernels ${kernels})
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels_float64.inl)
virial_kernels(virial_sim kernels_float64 ${kernels})
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS *_kernels_cuda.inl)
virial_kernels(virial_sim kernels_cuda ${kernels})

# In the order that they are listed in.
set(scenes collision gas-merger antennae milky-way-andromeda spiral gas-spiral cosmic-web first-light ring plummer core-collapse cold-collapse evrard stream
  galactic-centre black-hole tidal-disruption inspiral moon-impact torn-moon solar-system earth-moon saturn jupiter-moons apophis halley trappist-1
  planet-formation asteroid-belt trojans shepherd-moon figure-eight pythagorean
  dark-matter prograde-retrograde lagrange-points tidal-streams growing-web)
list(TRANSFORM scenes REPLACE ".+" "${PROJECT_SOURCE_DIR}/assets/scenes/\\0.toml")
virial_embed(virial_sim scenes ${scenes})

# The shared physics uses operators and arrays, which vectors of unknown size lack.
target_compile_definitions(virial_sim PUBLIC "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

if(VIRIAL_WITH_CUDA)
  target_sources(virial_sim PRIVATE compute/cuda/cuda_context.cpp compute/cuda/device_list.cpp)
  set_source_files_properties(compute/cuda/cuda_context.cpp compute/cuda/device_list.cpp PROPERTIES ${cuda_file})
else()
  target_sources(virial_sim PRIVATE compute/cuda/without_cuda.cpp)
endif()

# Clang takes over ten minutes to instrument the walk, which no reader reaches.
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  set_source_files_properties(modules/gravity/multipole/cpu_walk.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
