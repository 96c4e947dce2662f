# conda-forge's ImGui has no pkg-config file, and its CMake package asks for the Vulkan and SDL headers.
pkg_check_modules(imgui QUIET imgui)
if(NOT imgui_FOUND)
  find_library(imgui_LINK_LIBRARIES imgui REQUIRED)
endif()
find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp REQUIRED)
find_path(IMGUI_BACKENDS_DIR imgui_impl_glfw.h HINTS ${imgui_INCLUDE_DIRS} PATH_SUFFIXES backends REQUIRED)

add_library(virial_app STATIC
  command_line.cpp
  commands/batch_run.cpp
  commands/bench.cpp
  commands/describe.cpp
  commands/forces.cpp
  commands/keep_inputs.cpp
  commands/log_file.cpp
  commands/open_window.cpp
  commands/progress_bar.cpp
  commands/record.cpp
  commands/report.cpp
  commands/run.cpp
  commands/run_log.cpp
  commands/snapshot_series.cpp
  film/film_plan.cpp
  film/frame_maker.cpp
  film/ply_sequence.cpp
  film/simulated_source.cpp
  film/snapshot_source.cpp
  live/journal.cpp
  live/live_rewinding.cpp
  live/live_run.cpp
  live/series_player.cpp
  live/simulation_thread.cpp
  live/smooth_count.cpp
  live/staging.cpp
  live/timeline.cpp
  measure/energy_watch.cpp
  measure/measures.cpp
  measure/plots.cpp
  measure/survey.cpp
  start/series.cpp
  start/start_run.cpp
  view/appearance.cpp
  view/body_frame.cpp
  view/camera_path.cpp
  view/close_ups.cpp
  view/colours.cpp
  view/complexions.cpp
  view/comparison_run.cpp
  view/composer.cpp
  view/instant.cpp
  view/layout.cpp
  view/lens.cpp
  view/markers.cpp
  view/overlays.cpp
  view/plot.cpp
  view/points.cpp
  view/quantities.cpp
  view/scene_view.cpp
  view/styles.cpp
  window/body_handles.cpp
  window/camera_rig.cpp
  window/director.cpp
  window/gestures.cpp
  window/imgui_layer.cpp
  window/input_events.cpp
  window/library.cpp
  window/missiles.cpp
  window/objects.cpp
  window/panels/camera_tab.cpp
  window/panels/file_picker.cpp
  window/panels/film_tab.cpp
  window/panels/gallery.cpp
  window/panels/inspector.cpp
  window/panels/interface.cpp
  window/panels/key_editor.cpp
  window/panels/lesson.cpp
  window/panels/look_tab.cpp
  window/panels/main_controls.cpp
  window/panels/messages.cpp
  window/panels/parts_tab.cpp
  window/panels/physics_tab.cpp
  window/panels/plots_tab.cpp
  window/panels/render_sheet.cpp
  window/panels/save_sheets.cpp
  window/panels/scene_tab.cpp
  window/panels/sheets.cpp
  window/panels/sky_controls.cpp
  window/panels/throw_tab.cpp
  window/panels/timeline_bar.cpp
  window/panels/widgets.cpp
  window/render_job.cpp
  window/second_screen.cpp
  window/settings.cpp
  window/shortcuts.cpp
  window/tagging.cpp
  window/tracks.cpp
  window/ui_document.cpp
  window/ui_playback.cpp
  window/ui_state.cpp
  window/viewport.cpp
  window/window.cpp
  window/window_recorder.cpp)
target_include_directories(virial_app SYSTEM PRIVATE ${CLI11_INCLUDE_DIR} ${imgui_INCLUDE_DIRS} ${IMGUI_BACKENDS_DIR})
target_link_libraries(virial_app
  PUBLIC virial_sim virial_render nlohmann_json::nlohmann_json
  PRIVATE ${imgui_LINK_LIBRARIES})
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS VIRIAL_VERSION="${PROJECT_VERSION}")
virial_unite(virial_app)

file(GLOB thumbnails CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/thumbnails/*.png)
virial_embed(virial_app thumbnails ${thumbnails})

add_executable(virial main.cpp)
target_link_libraries(virial PRIVATE virial_app)

if(NOT os STREQUAL linux)
  return()
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND AND NOT SKBUILD)
  add_executable(virial-mpi mpi/main.cpp mpi/mpi_network.cpp)
  target_link_libraries(virial-mpi PRIVATE virial_app MPI::MPI_C)
  target_compile_definitions(virial-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()

if(SKBUILD OR (VIRIAL_TESTS AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize"))
  add_subdirectory(python)
endif()
