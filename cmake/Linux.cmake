# What a build for Linux does in its own way. Windows.cmake has the same names.
set(os linux)
set(read_only_section .rodata)

find_package(PkgConfig REQUIRED)
# Not CMake's targets, which need libOpenGL: many desktops lack that, and GLEW needs libGL anyway.
pkg_check_modules(gl REQUIRED IMPORTED_TARGET egl gl)
pkg_check_modules(fontconfig REQUIRED IMPORTED_TARGET fontconfig)
set(os_libraries PkgConfig::gl PkgConfig::fontconfig ${CMAKE_DL_LIBS})
set(os_definitions EGL_NO_X11)

find_package(tomlplusplus REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(GLEW REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
