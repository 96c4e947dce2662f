#include "render/canvas.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace virial::render {
namespace {

int whole_height(float height) { return std::max(6, static_cast<int>(std::lround(height))); }

}  // namespace

Canvas::Canvas() : layout_(make_vertex_array()), buffer_(make_buffer(sizeof(Shape), GL_STREAM_DRAW)) {
  for (GLuint field = 0; field < 3; ++field) {
    glEnableVertexAttribArray(field);
    glVertexAttribFormat(field, 4, GL_FLOAT, GL_FALSE, field * sizeof(glm::vec4));
    glVertexAttribBinding(field, 0);
  }
  glVertexBindingDivisor(0, 1);
  glBindVertexArray(0);
}

void Canvas::add(Kind kind, glm::vec2 from, glm::vec2 to, float half_width, glm::vec4 colour, glm::vec2 extra) {
  shapes_.push_back({{from, to}, colour, {static_cast<float>(kind), half_width, extra}});
}

void Canvas::line(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour) {
  if (from == to) return;
  colour.a *= std::min(width, 1.0F);  // a line cannot be thinner than a pixel, only fainter
  add(Kind::line, from, to, std::max(width, 1.0F) / 2, colour);
}

void Canvas::fill(glm::vec2 low, glm::vec2 high, glm::vec4 colour) {
  line({low.x, (low.y + high.y) / 2}, {high.x, (low.y + high.y) / 2}, high.y - low.y, colour);
}

void Canvas::arrow(glm::vec2 from, glm::vec2 to, float width, glm::vec4 colour) {
  if (from == to) return;
  const glm::vec2 back = std::min(6 * width, glm::distance(from, to)) * glm::normalize(from - to);
  const glm::vec2 aside = 0.5F * glm::vec2(-back.y, back.x);
  for (const glm::vec2 start : {from, to + back + aside, to + back - aside}) line(start, to, width, colour);
}

void Canvas::ring(glm::vec2 centre, float radius, float width, glm::vec4 colour) {
  add(Kind::ring, centre, centre, radius, colour, {width, 0});
}

void Canvas::glow(glm::vec2 centre, float radius, glm::vec4 colour) { add(Kind::glow, centre, centre, radius, colour); }

void Canvas::star(glm::vec2 centre, float radius, glm::vec4 colour) { add(Kind::star, centre, centre, radius, colour); }

void Canvas::planet(glm::vec2 centre, float radius, glm::vec4 colour, glm::vec2 to_light) {
  add(Kind::planet, centre, centre, radius, colour, to_light);
}

float Canvas::text_width(float height, const std::string& words) {
  return static_cast<float>(lettering_.width(words, whole_height(height)));
}

std::vector<std::string> Canvas::wrap(float height, const std::string& words, float width) {
  return lettering_.wrap(words, whole_height(height), static_cast<int>(width));
}

void Canvas::text(glm::vec2 point, glm::vec2 anchor, float height, glm::vec4 colour, const std::string& words) {
  const Lettering::Line& line = lettering_.line(words, whole_height(height));
  const glm::vec2 size(line.size);
  const glm::vec2 left = glm::round(point - anchor * size) + glm::vec2(0, size.y / 2);
  const glm::vec2 shadow(std::ceil(height / 24));
  textures_.emplace_back(shapes_.size(), &line.coverage);
  add(Kind::text, left + shadow, left + shadow + glm::vec2(size.x, 0), size.y / 2, {0, 0, 0, 0.6F * colour.a});
  add(Kind::text, left, left + glm::vec2(size.x, 0), size.y / 2, colour);
}

void Canvas::draw(GLuint framebuffer, glm::ivec2 size, const std::optional<Area>& clip, Filter filter) {
  if (!shapes_.empty()) {
    const Area area = clip.value_or(Area{{}, size});
    glEnable(GL_SCISSOR_TEST);
    glScissor(area.corner.x, size.y - area.corner.y - area.size.y, area.size.x, area.size.y);
    const GLboolean cyan = filter == Filter::red ? GL_FALSE : GL_TRUE;
    glColorMask(filter == Filter::cyan ? GL_FALSE : GL_TRUE, cyan, cyan, GL_TRUE);
    program_.set("grey", filter == Filter::red);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, size.x, size.y);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glBindVertexArray(layout_.name());
    glBindBuffer(GL_ARRAY_BUFFER, buffer_.name());
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(std::span(shapes_).size_bytes()), shapes_.data(),
                 GL_STREAM_DRAW);
    glBindVertexBuffer(0, buffer_.name(), 0, sizeof(Shape));
    program_.set("size", glm::vec2(size));
    program_.use();
    std::size_t drawn = 0;
    textures_.emplace_back(shapes_.size(), nullptr);
    for (const auto& [first, texture] : textures_) {
      glDrawArraysInstancedBaseInstance(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(first - drawn), drawn);
      drawn = first;
      if (texture != nullptr) bind_sampled(0, *texture);
    }
    glBindVertexArray(0);
    glDisable(GL_BLEND);
    glDisable(GL_SCISSOR_TEST);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  }
  shapes_.clear();
  textures_.clear();
  lettering_.forget_unused();
  check_gl("draw the overlays");
}

}  // namespace virial::render
