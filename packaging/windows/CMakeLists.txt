set(here ${CMAKE_CURRENT_BINARY_DIR})
set(picture ${PROJECT_SOURCE_DIR}/assets/virial.svg)
set(sides 16 24 32 48 64)
foreach(side ${sides} 256)
  list(APPEND drawings COMMAND rsvg-convert --width ${side} --height ${side} ${picture} --output ${side}.png)
endforeach()
list(TRANSFORM sides APPEND .png)
add_custom_command(OUTPUT virial.ico DEPENDS ${picture} ${drawings}
  COMMAND icotool --create ${sides} --raw 256.png --output virial.ico)
configure_file(virial.rc.in virial.rc @ONLY)
set_source_files_properties(${here}/virial.rc PROPERTIES OBJECT_DEPENDS ${here}/virial.ico)
add_library(virial_looks OBJECT ${here}/virial.rc fast_gpu.cpp)
target_sources(virial PRIVATE $<TARGET_OBJECTS:virial_looks>)
set_target_properties(virial PROPERTIES WIN32_EXECUTABLE ON)

add_executable(virial_terminal terminal.cpp)
target_link_libraries(virial_terminal PRIVATE virial_options)
set_target_properties(virial_terminal PROPERTIES OUTPUT_NAME virial SUFFIX .com ARCHIVE_OUTPUT_NAME terminal)

install(TARGETS virial virial_terminal DESTINATION .)
install(FILES ${PROJECT_BINARY_DIR}/libhdf5.dll ../../README.md ../../CHANGELOG.md DESTINATION .)
install(FILES ../../LICENSE RENAME LICENSE.txt DESTINATION .)
install(DIRECTORY ../../docs DESTINATION .)
install(DIRECTORY ${CMAKE_FIND_ROOT_PATH}/notices DESTINATION . PATTERN googletest* EXCLUDE PATTERN rapidcheck* EXCLUDE)
install(FILES ../NOTICE RENAME NOTICE.txt DESTINATION notices)
foreach(package fonts-inter xplanet-images libcli11-dev libglm-dev libtomlplusplus-dev nlohmann-json3-dev opencl-c-headers
    opencl-clhpp-headers libeigen3-dev nsis-common mingw-w64-common)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} RENAME ${package}.txt DESTINATION notices)
endforeach()

set(files ${here}/virial-${PROJECT_VERSION}-windows-x86_64)
add_custom_target(packages DEPENDS virial virial_terminal VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${files}
  COMMAND ${CMAKE_COMMAND} --install ${here} --strip --prefix ${files} > installed.txt
  COMMAND ${CMAKE_COMMAND} -DFILES=${files} -DVERSION=${PROJECT_VERSION} -DOUTPUT=${PROJECT_BINARY_DIR}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/Pack.cmake)
