# The tests and aids that only Linux has.
gtest_discover_tests(virial_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "-${fill_the_gpu}")
gtest_discover_tests(virial_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER "${fill_the_gpu}"
  PROPERTIES RUN_SERIAL TRUE)

add_library(virial_no_locks MODULE support/linux/no_locks.cpp)
add_dependencies(virial_tests virial_no_locks)

add_test(NAME Scripts.ChooseTheCudaCompiler COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cuda_choice)
# After a change of the flags or keys, copy the first file onto the second.
foreach(page commands scenes)
  add_test(NAME Manual.IsCurrent.${page}
    COMMAND diff ${PROJECT_BINARY_DIR}/packaging/linux/${page}.md ${PROJECT_SOURCE_DIR}/docs/${page}.md)
endforeach()

if(TARGET _core)
  foreach(part analysis changes examples manual package)
    add_test(NAME Python.${part} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      COMMAND ${Python_EXECUTABLE} -B -m pytest -q tests/python/test_${part}.py)
    set_tests_properties(Python.${part} PROPERTIES
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;VIRIAL_PROGRAM=$<TARGET_FILE:virial>")
  endforeach()
endif()

add_library(virial_driver_leaks OBJECT support/linux/driver_leaks.cpp)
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
