// Dear ImGui's set-up, and all that differs between its versions from 1.86 on.
#pragma once

#include <deque>
#include <functional>
#include <glm/glm.hpp>
#include <set>
#include <vector>

#include "render/fonts.hpp"

struct GLFWwindow;

namespace virial::app {

class ImGuiLayer {
 public:
  explicit ImGuiLayer(GLFWwindow* window);
  ImGuiLayer(const ImGuiLayer&) = delete;
  ImGuiLayer& operator=(const ImGuiLayer&) = delete;
  ~ImGuiLayer();

  /// `size` scales the panels, on top of the screen's own scale.
  void begin_frame(double size);
  /// After ImGui::Render().
  static void draw();
  /// Returns whether one was open.
  static bool close_list();

  /// From the next frame on, the system's fonts give those that ours lacks.
  static void need_letters(std::string_view text);
  /// To the current ImGui window.
  static void add_image(unsigned texture, glm::vec2 low, glm::vec2 high);

  /// A burst of keys or clicks is spread over frames, which must go on until it is through.
  [[nodiscard]] bool has_queued_input() const;
  /// Layout units in a unit of an ordinary screen.
  [[nodiscard]] float screen_scale() const;

 private:
  void queue_input();
  void rescale(float units, float pixels_per_unit);
  [[nodiscard]] float pixels_per_unit() const;

  GLFWwindow* window_;
  render::Fonts fonts_;
  std::set<char32_t> met_;
  std::map<render::Fonts::File, std::vector<unsigned short>> borrowed_;  // ranges of letters, as ImGui takes them
  glm::vec2 scales_{0};                                                  // as rescale() was last given them
  /// ImGui before 1.87 sees only how keys stand at a frame's start. An event that returns true ends a frame's share.
  std::deque<std::function<bool()>> events_;
};

}  // namespace virial::app
