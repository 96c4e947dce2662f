find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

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
  app/stored_formats_test.cpp
  app/snapshot_readers_test.cpp
  app/teaching_test.cpp
  app/view_test.cpp
  app/window/builder_test.cpp
  app/window/files_test.cpp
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
  sim/snapshot_test.cpp
  sim/star_formation_test.cpp
  sim/text_meaning_test.cpp
  sim/text_table_test.cpp
  sim/units_test.cpp
  support/display.cpp
  support/program.cpp
  support/systems.cpp)
target_link_libraries(virial_tests PRIVATE virial_app GTest::gmock GTest::gtest_main rapidcheck)
virial_kernels(virial_tests probe_kernels ${CMAKE_CURRENT_SOURCE_DIR}/sim/probe_kernels.inl)
target_compile_options(virial_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
virial_precompile(virial_tests <glm/glm.hpp> <gmock/gmock.h>)
if(VIRIAL_WITH_CUDA)
  set_target_properties(virial_tests PROPERTIES CUDA_STANDARD_REQUIRED OFF)
  set_source_files_properties(support/systems.cpp PROPERTIES COMPILE_DEFINITIONS VIRIAL_WITH_CUDA
    COMPILE_OPTIONS -isystem${cuda_headers})
endif()
set_source_files_properties(app/stored_formats_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VIRIAL_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")
set_source_files_properties(app/mpi_test.cpp app/settings_test.cpp app/snapshot_readers_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VIRIAL_ROOT="${PROJECT_SOURCE_DIR}")
add_library(virial_no_locks MODULE support/no_locks.cpp)
set_source_files_properties(app/logs_and_events_test.cpp PROPERTIES COMPILE_DEFINITIONS
  VIRIAL_NO_LOCKS="$<TARGET_FILE:virial_no_locks>")
add_dependencies(virial_tests virial virial_no_locks)
set(fill_the_gpu "*RunningOutOfMemoryLeaves*/cuda:*NoRoomForASecondCopy/cuda")
gtest_discover_tests(virial_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "-${fill_the_gpu}")
gtest_discover_tests(virial_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "${fill_the_gpu}"
  PROPERTIES RUN_SERIAL TRUE)

add_test(NAME Scripts.ChooseTheCudaCompiler COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda_choice)

if(TARGET _core)
  foreach(part analysis changes examples package)
    add_test(NAME Python.${part} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${Python_EXECUTABLE} -B -m pytest -q tests/python/test_${part}.py)
    set_tests_properties(Python.${part} PROPERTIES
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;VIRIAL_PROGRAM=$<TARGET_FILE:virial>")
  endforeach()
endif()

add_library(virial_driver_leaks OBJECT support/driver_leaks.cpp)
set_target_properties(virial_driver_leaks PROPERTIES CXX_VISIBILITY_PRESET default)
if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
  target_sources(virial PRIVATE $<TARGET_OBJECTS:virial_driver_leaks>)
  target_sources(virial_tests PRIVATE $<TARGET_OBJECTS:virial_driver_leaks>)
endif()

# Compiled always, so that it stays sound; linked only by the `fuzz` preset.
add_library(virial_fuzz_entry OBJECT fuzz/readers.cpp)
target_link_libraries(virial_fuzz_entry PUBLIC virial_sim)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(virial_fuzz)
  target_link_libraries(virial_fuzz PRIVATE virial_fuzz_entry -fsanitize=fuzzer)
endif()
