#include "render/gl.hpp"

#include <fmt/format.h>

#include <array>
#include <glm/gtc/type_ptr.hpp>
#include <map>
#include <stdexcept>

namespace virial::render {
namespace {

const char* shader_text(std::string_view file_name) {
  static const std::map<std::string_view, const char*> kShaders{
#include "shaders.inc"
  };
  return kShaders.at(file_name);
}

}  // namespace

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
    case GlKind::program:
      return glDeleteProgram(name);
  }
}

Buffer make_buffer(std::size_t bytes, GLenum usage, const void* data) {
  GLint64 limit = 0;
  glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &limit);
  if (std::cmp_greater(bytes, limit)) {
    throw std::runtime_error(
        fmt::format("drawing needs a buffer of {} MB, but {} allows {} MB; try fewer bodies or pixels",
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

Texture make_texture(glm::ivec2 size, GLenum format) {
  GLuint name = 0;
  glGenTextures(1, &name);
  Texture texture(name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexStorage2D(GL_TEXTURE_2D, 1, format, size.x, size.y);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  check_gl(fmt::format("make a {}x{} image", size.x, size.y));
  return texture;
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

ComputeProgram::ComputeProgram(std::string_view file_name) {
  const std::array sources{shader_text("common.glsl"), shader_text(file_name)};
  program_ = GlObject<GlKind::program>(glCreateShaderProgramv(GL_COMPUTE_SHADER, sources.size(), sources.data()));
  GLint linked = GL_FALSE;
  glGetProgramiv(program_.name(), GL_LINK_STATUS, &linked);
  if (linked != GL_TRUE) {
    std::array<char, 4096> log{};
    glGetProgramInfoLog(program_.name(), log.size(), nullptr, log.data());
    throw std::runtime_error(fmt::format("{} rejects the shader {}: {}", gl_renderer_name(), file_name, log.data()));
  }
  glGetProgramiv(program_.name(), GL_COMPUTE_WORK_GROUP_SIZE, glm::value_ptr(group_size_));
}

void ComputeProgram::set(const char* uniform, float value) const {
  glProgramUniform1f(program_.name(), glGetUniformLocation(program_.name(), uniform), value);
}

void ComputeProgram::set(const char* uniform, unsigned value) const {
  glProgramUniform1ui(program_.name(), glGetUniformLocation(program_.name(), uniform), value);
}

void ComputeProgram::set(const char* uniform, glm::ivec2 value) const {
  glProgramUniform2i(program_.name(), glGetUniformLocation(program_.name(), uniform), value.x, value.y);
}

void ComputeProgram::set(const char* uniform, const glm::mat4& value) const {
  glProgramUniformMatrix4fv(program_.name(), glGetUniformLocation(program_.name(), uniform), 1, GL_FALSE,
                            glm::value_ptr(value));
}

void ComputeProgram::run(glm::ivec2 items) const {
  const glm::ivec2 groups = (items + glm::ivec2(group_size_) - 1) / glm::ivec2(group_size_);
  glUseProgram(program_.name());
  glDispatchCompute(groups.x, groups.y, 1);
  glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace virial::render
