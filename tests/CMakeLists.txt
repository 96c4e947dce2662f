find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(virial_test_support STATIC support/${os}/display.cpp support/${os}/host.cpp support/files.cpp support/program.cpp
  support/systems.cpp)
target_link_libraries(virial_test_support PUBLIC virial_app GTest::gmock GTest::gtest_main rapidcheck)
target_compile_options(virial_test_support PUBLIC -O1)
if(VIRIAL_WITH_CUDA)
  set_source_files_properties(support/systems.cpp PROPERTIES ${cuda_file} COMPILE_DEFINITIONS VIRIAL_WITH_CUDA)
endif()

# Of the system layer, files and a window.
add_library(virial_basic_tests OBJECT app/stored_formats_test.cpp app/window/files_test.cpp sim/snapshot_test.cpp
  common/os_test.cpp)
target_link_libraries(virial_basic_tests PRIVATE virial_test_support)

add_executable(virial_tests
  app/command_line_test.cpp
  app/defaults_test.cpp
  app/fault_test.cpp
  app/limits_test.cpp
  app/live_run_test.cpp
  app/logs_and_events_test.cpp
  app/mpi_test.cpp
  app/nothing_lost_test.cpp
  app/close_up_test.cpp
  app/galaxy_picture_test.cpp
  app/record_test.cpp
  app/round_trip_test.cpp
  app/settings_test.cpp
  app/simulation_thread_test.cpp
  app/snapshot_readers_test.cpp
  app/teaching_test.cpp
  app/view_test.cpp
  app/window/builder_test.cpp
  app/window/film_test.cpp
  app/window/panel_test.cpp
  app/window/stress_test.cpp
  app/window/view_test.cpp
  render/body_buffers_test.cpp
  render/renderer_test.cpp
  sim/block_steps_test.cpp
  sim/catalogue_test.cpp
  sim/cluster_test.cpp
  sim/solar_system_test.cpp
  sim/combination_test.cpp
  sim/cosmic_files_test.cpp
  sim/cosmology_test.cpp
  sim/direct_test.cpp
  sim/core_test.cpp
  sim/devices_test.cpp
  sim/engine_test.cpp
  sim/expansion_test.cpp
  sim/fields_test.cpp
  sim/fmm_test.cpp
  sim/gas_files_test.cpp
  sim/gas_test.cpp
  sim/hdf5_layouts_test.cpp
  sim/integrator_test.cpp
  sim/many_scales_test.cpp
  sim/meddling_test.cpp
  sim/hybrid_test.cpp
  sim/merging_test.cpp
  sim/relativity_test.cpp
  sim/models_test.cpp
  sim/modules_test.cpp
  sim/own_softening_test.cpp
  sim/periodic_test.cpp
  sim/planets_test.cpp
  sim/ranks_test.cpp
  sim/rock_test.cpp
  sim/scene_file_test.cpp
  sim/scene_test.cpp
  sim/star_formation_test.cpp
  sim/text_meaning_test.cpp
  sim/text_table_test.cpp
  sim/units_test.cpp)
target_link_libraries(virial_tests PRIVATE virial_test_support virial_basic_tests)
set_target_properties(virial_tests virial_test_support virial_basic_tests PROPERTIES UNITY_BUILD ON)
virial_kernels(virial_tests probe_kernels ${CMAKE_CURRENT_SOURCE_DIR}/sim/probe_kernels.inl)
set_source_files_properties(app/stored_formats_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VIRIAL_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
set_source_files_properties(app/mpi_test.cpp app/settings_test.cpp app/snapshot_readers_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VIRIAL_ROOT="${PROJECT_SOURCE_DIR}")
set_source_files_properties(app/logs_and_events_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VIRIAL_NO_LOCKS="${CMAKE_CURRENT_BINARY_DIR}/libvirial_no_locks.so")
add_dependencies(virial_tests virial)
set(fill_the_gpu "*RunningOutOfMemoryLeaves*/cuda:*NoRoomForASecondCopy/cuda")
include(${os}.cmake)
