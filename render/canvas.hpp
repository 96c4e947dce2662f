#pragma once

#include <optional>
#include <vector>

#include "render/lettering.hpp"
#include "render/picture.hpp"

namespace virial::render {

/// Flat shapes and text over a picture, with or without a window. Points are pixels from the upper left corner, and
/// colours are sRGB with straight alpha. Shapes are kept in order until draw().
class Canvas {
 public:
  Canvas();

  void line(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour);
  void fill(glm::vec2 low, glm::vec2 high, glm::vec4 colour);
  void arrow(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour);
  void ring(glm::vec2 centre, float radius, float width, glm::vec4 colour);
  void glow(glm::vec2 centre, float radius, glm::vec4 colour);
  /// A sphere that shines, and one that is lit from a direction in the picture.
  void star(glm::vec2 centre, float radius, glm::vec4 colour);
  void planet(glm::vec2 centre, float radius, glm::vec4 colour, glm::vec2 to_light);
  /// `anchor` is the place in the text's box that goes to `point`, from (0, 0) to (1, 1).
  void text(glm::vec2 point, glm::vec2 anchor, float height, glm::vec4 colour, const std::string& words);
  float text_width(float height, const std::string& words);
  std::vector<std::string> wrap(float height, const std::string& words, float width);
  std::string take_missing_letters() { return lettering_.take_missing(); }

  /// The channels of an anaglyph.
  enum class Filter : std::uint8_t { none, red, cyan };
  /// Onto a picture's framebuffer, or 0 for the window.
  void draw(GLuint framebuffer, glm::ivec2 size, const std::optional<Area>& clip = {}, Filter filter = Filter::none);

 private:
  enum class Kind : std::uint8_t { line, text, glow, star, planet, ring };
  struct Shape {
    glm::vec4 ends;
    glm::vec4 colour;
    glm::vec4 form;
  };

  void add(Kind kind, glm::vec2 from, glm::vec2 to, float half_width, glm::vec4 colour, glm::vec2 extra = {});

  Program program_ = Program({"shape.vert"}, {"shape.frag"});
  VertexArray layout_;
  Buffer buffer_;
  Lettering lettering_;
  std::vector<Shape> shapes_;
  std::vector<std::pair<std::size_t, const Texture*>> textures_;  // each with the first shape that needs it
};

}  // namespace virial::render
