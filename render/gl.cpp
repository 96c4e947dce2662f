#include "render/gl.hpp"

#include <fmt/format.h>

#include <array>
#include <glm/gtc/type_ptr.hpp>
#include <stdexcept>

#include "render/embedded.hpp"

namespace virial::render {

void load_gl() {
  glewExperimental = GL_TRUE;
  // Under EGL or Wayland, GLEW reports a missing GLX display after it has loaded OpenGL.
  if (const GLenum status = glewInit(); status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY) {
    throw std::runtime_error(
        fmt::format("cannot load OpenGL: {}", reinterpret_cast<const char*>(glewGetErrorString(status))));
  }
  glGetError();  // GLEW asks a core context for the old extension string
}

void check_gl(std::string_view action) {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw std::runtime_error(fmt::format("not enough graphics memory to {}", action));
  if (error != GL_NO_ERROR) throw std::runtime_error(fmt::format("OpenGL failed to {} (error {:#x})", action, error));
}

std::string gl_renderer_name() { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

bool gl_is_software() { return gl_renderer_name().starts_with("llvmpipe"); }

void delete_gl_object(GlKind kind, GLuint name) {
  if (name == 0) return;
  switch (kind) {
    case GlKind::buffer:
      return glDeleteBuffers(1, &name);
    case GlKind::texture:
      return glDeleteTextures(1, &name);
    case GlKind::framebuffer:
      return glDeleteFramebuffers(1, &name);
    case GlKind::vertex_array:
      return glDeleteVertexArrays(1, &name);
    case GlKind::program:
      return glDeleteProgram(name);
  }
}

std::size_t largest_buffer() {
  GLint64 limit = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limit);
  return limit;
}

Buffer make_pack_buffer(std::size_t bytes) {
  GLuint name = 0;
  glGenBuffers(1, &name);
  Buffer buffer(name);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, name);
  glBufferData(GL_PIXEL_PACK_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_READ);
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  check_gl("make a buffer for reading pictures");
  return buffer;
}

Buffer make_buffer(std::size_t bytes, GLenum usage, const void* data) {
  if (const std::size_t limit = largest_buffer(); bytes > limit) {
    throw std::runtime_error(fmt::format("drawing needs a buffer of {} MB, but {} allows {} MB; try fewer bodies",
                                         bytes / 1'000'000, gl_renderer_name(), limit / 1'000'000));
  }
  GLuint name = 0;
  glGenBuffers(1, &name);
  Buffer buffer(name);
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, name);
  glBufferData(GL_SHADER_STORAGE_BUFFER, static_cast<GLsizeiptr>(bytes), data, usage);
  check_gl("make a buffer");
  return buffer;
}

Texture make_texture(glm::ivec2 size, GLenum format, int levels) {
  GLuint name = 0;
  glGenTextures(1, &name);
  Texture texture(name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexStorage2D(GL_TEXTURE_2D, levels, format, size.x, size.y);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check_gl(fmt::format("make a {}x{} image", size.x, size.y));
  return texture;
}

Texture make_buffer_texture(const Buffer& buffer, GLenum format) {
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_BUFFER, name);
  glTexBuffer(GL_TEXTURE_BUFFER, format, buffer.name());
  return Texture(name);
}

Framebuffer make_framebuffer(const Texture& colour) {
  GLuint name = 0;
  glGenFramebuffers(1, &name);
  Framebuffer framebuffer(name);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, name);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, colour.name(), 0);
  check_gl("make a framebuffer");
  return framebuffer;
}

VertexArray make_vertex_array() {
  GLuint name = 0;
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  return VertexArray(name);
}

void bind_storage(GLuint unit, const Buffer& buffer) {
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, unit, buffer.name());
}

void bind_sampled(GLuint unit, const Texture& texture) {
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, texture.name());
}

void bind_written(GLuint unit, const Texture& texture, GLenum access) {
  constexpr GLuint kSpareUnit = 15;
  GLint format = 0;
  bind_sampled(kSpareUnit, texture);
  glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
  glBindImageTexture(unit, texture.name(), 0, GL_FALSE, 0, access, format);
}

Program::Program(Files compute, std::string_view constants) {
  attach(GL_COMPUTE_SHADER, compute, constants);
  link();
  glGetProgramiv(program_.name(), GL_COMPUTE_WORK_GROUP_SIZE, glm::value_ptr(group_size_));
}

Program::Program(Files vertex, Files fragment, std::string_view constants) {
  attach(GL_VERTEX_SHADER, vertex);
  attach(GL_FRAGMENT_SHADER, fragment, constants);
  link();
}

void Program::attach(GLenum stage, Files files, std::string_view constants) const {
  std::string source(shader_source("common.glsl"));
  source += constants;
  for (const char* file : files) source += shader_source(file);
  const GLuint shader = glCreateShader(stage);
  const char* text = source.c_str();
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  GLint compiled = GL_FALSE;
  std::array<char, 4096> log{};
  glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
  glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
  glAttachShader(program_.name(), shader);
  glDeleteShader(shader);  // it goes with the program
  if (compiled != GL_TRUE) {
    throw std::runtime_error(
        fmt::format("{} rejects the shader {}: {}", gl_renderer_name(), *std::rbegin(files), log.data()));
  }
}

void Program::link() const {
  glLinkProgram(program_.name());
  GLint linked = GL_FALSE;
  std::array<char, 4096> log{};
  glGetProgramiv(program_.name(), GL_LINK_STATUS, &linked);
  glGetProgramInfoLog(program_.name(), log.size(), nullptr, log.data());
  if (linked != GL_TRUE)
    throw std::runtime_error(fmt::format("{} cannot link a shader: {}", gl_renderer_name(), log.data()));
}

void Program::set(const char* uniform, float value) const {
  glProgramUniform1f(program_.name(), location(uniform), value);
}

void Program::set(const char* uniform, int value) const {
  glProgramUniform1i(program_.name(), location(uniform), value);
}

void Program::set(const char* uniform, unsigned value) const {
  glProgramUniform1ui(program_.name(), location(uniform), value);
}

void Program::set(const char* uniform, glm::ivec2 value) const {
  glProgramUniform2i(program_.name(), location(uniform), value.x, value.y);
}

void Program::set(const char* uniform, glm::vec2 value) const {
  glProgramUniform2f(program_.name(), location(uniform), value.x, value.y);
}

void Program::set(const char* uniform, glm::vec4 value) const {
  glProgramUniform4fv(program_.name(), location(uniform), 1, glm::value_ptr(value));
}

void Program::set(const char* uniform, const glm::mat4& value) const {
  glProgramUniformMatrix4fv(program_.name(), location(uniform), 1, GL_FALSE, glm::value_ptr(value));
}

void Program::run(glm::ivec2 items) const {
  const glm::ivec2 groups = (items + glm::ivec2(group_size_) - 1) / glm::ivec2(group_size_);
  use();
  glDispatchCompute(groups.x, groups.y, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace virial::render
