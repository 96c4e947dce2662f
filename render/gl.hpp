// Owners of OpenGL objects. Each needs its context current from construction to destruction.
#pragma once

#include <GL/glew.h>

#include <cstddef>
#include <glm/glm.hpp>
#include <initializer_list>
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

enum class GlKind : unsigned char { buffer, texture, framebuffer, vertex_array, program };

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
using VertexArray = GlObject<GlKind::vertex_array>;

/// The most bytes that a shader can address in one buffer.
std::size_t largest_buffer();

/// Leaves the buffer bound to GL_SHADER_STORAGE_BUFFER.
Buffer make_buffer(std::size_t bytes, GLenum usage, const void* data = nullptr);
/// For reading pixels back.
Buffer make_pack_buffer(std::size_t bytes);
/// Filtered linearly, clamped at its edges, and left bound.
Texture make_texture(glm::ivec2 size, GLenum format, int levels = 1);
Texture make_buffer_texture(const Buffer& buffer, GLenum format);
Framebuffer make_framebuffer(const Texture& colour);
/// Left bound.
VertexArray make_vertex_array();

void bind_storage(GLuint unit, const Buffer& buffer);
void bind_sampled(GLuint unit, const Texture& texture);
void bind_written(GLuint unit, const Texture& texture, GLenum access = GL_WRITE_ONLY);

/// Each shader is some files of shaders/ in a row, with common.glsl in front of them.
class Program {
 public:
  using Files = std::initializer_list<const char*>;

  /// `constants` is code that goes before the files.
  explicit Program(Files compute, std::string_view constants = {});
  Program(Files vertex, Files fragment, std::string_view constants = {});

  void set(const char* uniform, float value) const;
  void set(const char* uniform, int value) const;
  void set(const char* uniform, unsigned value) const;
  void set(const char* uniform, bool value) const { set(uniform, value ? 1 : 0); }
  void set(const char* uniform, glm::ivec2 value) const;
  void set(const char* uniform, glm::vec2 value) const;
  void set(const char* uniform, glm::vec4 value) const;
  void set(const char* uniform, const glm::mat4& value) const;

  void use() const { glUseProgram(program_.name()); }
  /// Runs at least `items` invocations, and makes their writes visible to whatever follows.
  void run(glm::ivec2 items) const;

 private:
  void attach(GLenum stage, Files files, std::string_view constants = {}) const;
  void link() const;
  [[nodiscard]] GLint location(const char* uniform) const { return glGetUniformLocation(program_.name(), uniform); }

  GlObject<GlKind::program> program_{glCreateProgram()};
  glm::ivec3 group_size_{};
};

}  // namespace virial::render
