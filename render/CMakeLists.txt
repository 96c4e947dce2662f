find_package(glfw3 3.3 REQUIRED)
find_package(PNG REQUIRED)
find_package(Freetype REQUIRED)
pkg_check_modules(jpeg REQUIRED IMPORTED_TARGET libturbojpeg)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
find_file(VIRIAL_FONT Inter-Regular.otf PATHS /usr/share/fonts $ENV{CONDA_PREFIX}/fonts PATH_SUFFIXES opentype/inter inter
  DOC "The font to build in" NO_CMAKE_FIND_ROOT_PATH REQUIRED)

add_library(virial_render STATIC
  aim.cpp
  backdrop.cpp
  disc_volume.cpp
  body_buffers.cpp
  canvas.cpp
  embedded.cpp
  film/ffmpeg.cpp
  film/frame_sink.cpp
  film/immersion.cpp
  film/png.cpp
  film/png_sequence.cpp
  film/readback.cpp
  film/recorder.cpp
  film/video.cpp
  fonts.cpp
  gl.cpp
  glfw_context.cpp
  image.cpp
  joiner.cpp
  lettering.cpp
  maps.cpp
  picture.cpp
  pyramid.cpp
  renderer.cpp
  rock_surface.cpp)
target_link_libraries(virial_render PUBLIC virial_common
  Freetype::Freetype GLEW::GLEW glfw glm::glm PkgConfig::deflate PkgConfig::jpeg PNG::PNG)
target_compile_definitions(virial_render PUBLIC GLEW_NO_GLU GLFW_INCLUDE_NONE)
virial_unite(virial_render)

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
virial_embed(virial_render shaders ${shaders})
virial_embed(virial_render font ${VIRIAL_FONT})
find_file(VIRIAL_EARTH_MAP earth.jpg PATHS /usr/share/xplanet/images DOC "An equirectangular map of the Earth to build in"
  NO_CMAKE_FIND_ROOT_PATH)
if(VIRIAL_EARTH_MAP)
  virial_embed(virial_render earth ${VIRIAL_EARTH_MAP})
else()
  virial_embed(virial_render earth)
endif()

if(VIRIAL_WITH_CUDA)
  target_sources(virial_render PRIVATE cuda_routes.cpp)
  set_source_files_properties(cuda_routes.cpp PROPERTIES ${cuda_file})
else()
  target_sources(virial_render PRIVATE without_cuda.cpp)
endif()
