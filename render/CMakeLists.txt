set(OpenGL_GL_PREFERENCE GLVND)
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(GLEW REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(glm REQUIRED)
find_package(PNG REQUIRED)

add_library(virial_render STATIC
  body_buffers.cpp
  camera.cpp
  egl_context.cpp
  gl.cpp
  glfw_context.cpp
  image.cpp
  png_sequence.cpp
  renderer.cpp)
target_link_libraries(virial_render PUBLIC
  virial_options fmt::fmt GLEW::GLEW glfw glm::glm OpenGL::EGL OpenGL::OpenGL PNG::PNG Threads::Threads)
target_compile_definitions(virial_render PUBLIC GLEW_NO_GLU GLFW_INCLUDE_NONE EGL_NO_X11)

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
virial_embed_text(virial_render shaders ${shaders})

if(VIRIAL_WITH_CUDA)
  target_sources(virial_render PRIVATE cuda_routes.cpp)
  target_link_libraries(virial_render PRIVATE CUDA::cudart_static)
else()
  target_sources(virial_render PRIVATE without_cuda.cpp)
endif()
