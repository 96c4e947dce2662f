# What a build for Windows does in its own way. Linux.cmake has the same names.
set(os windows)
set(read_only_section .rdata)

find_package(PkgConfig REQUIRED)
set(os_libraries opengl32 shlwapi winmm)
set(os_definitions WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0a00)
target_compile_definitions(virial_options INTERFACE TOML_ENABLE_WINDOWS_COMPAT=0 _USE_MATH_DEFINES)
target_compile_options(virial_options INTERFACE -Wa,-mbig-obj)
target_link_options(virial_options INTERFACE LINKER:--stack,8388608)

add_library(GLEW::GLEW INTERFACE IMPORTED)
target_link_libraries(GLEW::GLEW INTERFACE ${CMAKE_FIND_ROOT_PATH}/lib/libglew32s.a opengl32)
target_compile_definitions(GLEW::GLEW INTERFACE GLEW_STATIC)

# These are only headers, which lie among those of the other libraries.
foreach(library tomlplusplus::tomlplusplus Eigen3::Eigen glm::glm nlohmann_json::nlohmann_json)
  add_library(${library} INTERFACE IMPORTED)
endforeach()
target_include_directories(virial_options SYSTEM INTERFACE ${CMAKE_FIND_ROOT_PATH}/include)

# UTF-8 for arguments and file names comes with the manifest, so every program needs it.
enable_language(RC)
add_library(virial_manifest OBJECT ${PROJECT_SOURCE_DIR}/packaging/windows/manifest.rc)
set_source_files_properties(${PROJECT_SOURCE_DIR}/packaging/windows/manifest.rc PROPERTIES
  OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/windows/virial.manifest)
target_link_libraries(virial_options INTERFACE $<TARGET_OBJECTS:virial_manifest>)
add_dependencies(virial_options virial_manifest)
file(COPY ${CMAKE_FIND_ROOT_PATH}/bin/libhdf5.dll DESTINATION ${PROJECT_BINARY_DIR})
