// Owners of OpenGL objects. Each needs its context current from construction to destruction.
#pragma once

#include <GL/glew.h>

#include <cstddef>
#include <glm/glm.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace virial::render {

/// Loads the functions of the current context.
void load_gl();

/// Throws if OpenGL has recorded an error.
void check_gl(std::string_view action);

std::string gl_renderer_name();
bool gl_is_software();

enum class GlKind : unsigned char { buffer, texture, framebuffer, program };

void delete_gl_object(GlKind kind, GLuint name);

template <GlKind Kind>
class GlObject {
 public:
  GlObject() = default;
  explicit GlObject(GLuint name) : name_(name) {}
  GlObject(GlObject&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
  GlObject& operator=(GlObject&& other) noexcept {
    std::swap(name_, other.name_);
    return *this;
  }
  ~GlObject() { delete_gl_object(Kind, name_); }

  [[nodiscard]] GLuint name() const { return name_; }

 private:
  GLuint name_ = 0;
};

using Buffer = GlObject<GlKind::buffer>;
using Texture = GlObject<GlKind::texture>;
using Framebuffer = GlObject<GlKind::framebuffer>;

/// Leaves the buffer bound to GL_SHADER_STORAGE_BUFFER.
Buffer make_buffer(std::size_t bytes, GLenum usage, const void* data = nullptr);
/// Filtered linearly, and clamped at its edges.
Texture make_texture(glm::ivec2 size, GLenum format);
Framebuffer make_framebuffer(const Texture& colour);

/// A compute shader from shaders/, with common.glsl in front of it.
class ComputeProgram {
 public:
  explicit ComputeProgram(std::string_view file_name);

  void set(const char* uniform, float value) const;
  void set(const char* uniform, unsigned value) const;
  void set(const char* uniform, glm::ivec2 value) const;
  void set(const char* uniform, const glm::mat4& value) const;

  /// Runs at least `items` invocations, and makes their writes visible to whatever follows.
  void run(glm::ivec2 items) const;

 private:
  GlObject<GlKind::program> program_;
  glm::ivec3 group_size_{};
};

}  // namespace virial::render
