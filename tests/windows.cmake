# The tests under Wine: a few, or all with VIRIAL_ALL_TESTS. They share one display.
target_compile_definitions(virial_test_support PUBLIC ${os_definitions})
add_library(virial_session_tests OBJECT windows/session_test.cpp)
target_link_libraries(virial_session_tests PRIVATE virial_test_support)
add_executable(virial_few_tests)
target_link_libraries(virial_few_tests PRIVATE virial_test_support virial_basic_tests virial_session_tests)
set_target_properties(virial_tests PROPERTIES EXCLUDE_FROM_ALL ON)
target_link_libraries(virial_tests PRIVATE virial_session_tests)

add_executable(ffmpeg windows/ffmpeg.cpp)
target_link_libraries(ffmpeg PRIVATE virial_test_support)
foreach(tests virial_few_tests virial_tests)
  add_dependencies(${tests} virial virial_terminal ffmpeg)
endforeach()
file(COPY windows/under-wine DESTINATION ${PROJECT_BINARY_DIR})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS windows/linux_only.txt)
file(STRINGS windows/linux_only.txt left_out REGEX "^[^#]")
list(JOIN left_out : left_out)
set(tests virial_few_tests)
if(VIRIAL_ALL_TESTS)
  set(tests virial_tests)
  set_target_properties(virial_tests PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()
set(in_a_window "*Window*:*Monkey*:DoubleClick.*")
gtest_discover_tests(${tests} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
  TEST_FILTER "-${left_out}:${in_a_window}")
gtest_discover_tests(${tests} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
  TEST_FILTER "${in_a_window}-${left_out}" PROPERTIES RESOURCE_LOCK display)
