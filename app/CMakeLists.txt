find_package(Freetype REQUIRED)
pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(IMGUI_BACKENDS_DIR imgui_impl_glfw.h HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)
find_file(VIRIAL_FONT Inter-Regular.otf PATHS /usr/share/fonts PATH_SUFFIXES opentype/inter inter DOC "The panel's font")

add_library(virial_app STATIC
  appearance.cpp
  command_line.cpp
  commands/bench.cpp
  commands/describe.cpp
  commands/forces.cpp
  commands/open_window.cpp
  commands/progress_bar.cpp
  commands/record.cpp
  commands/report.cpp
  commands/run.cpp
  simulation_thread.cpp
  start_run.cpp
  window/control_panel.cpp
  window/imgui_layer.cpp
  window/smooth_count.cpp
  window/window.cpp)
target_include_directories(virial_app SYSTEM PRIVATE ${CLI11_INCLUDE_DIR} ${IMGUI_BACKENDS_DIR})
target_link_libraries(virial_app
  PUBLIC virial_sim virial_render nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::imgui Freetype::Freetype ${CMAKE_DL_LIBS})
set_source_files_properties(window/imgui_layer.cpp PROPERTIES COMPILE_DEFINITIONS VIRIAL_FONT="${VIRIAL_FONT}")

add_executable(virial main.cpp)
target_link_libraries(virial PRIVATE virial_app)
