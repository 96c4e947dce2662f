#pragma once

#include "app/window/body_handles.hpp"

struct GLFWwindow;

namespace virial::app {

/// The mouse and the flight keys, where no panel takes them.
class Gestures {
 public:
  /// `lens` is for the window's pixels.
  void handle(UiState& ui, GLFWwindow* window, const Lens& lens, double seconds);
  /// The arrow of a throw, a lasso, the film's guides, and the selected body's handles.
  void annotate(UiState& ui, const Lens& lens) const;

 private:
  struct Aim {
    glm::vec2 from;
    glm::vec2 to;
  };

  static Vec3 velocity_of(const Aim& aim, const UiState& ui, const Lens& lens);
  void aim(UiState& ui, const Lens& lens, glm::vec2 pointer);

  void outline(UiState& ui, const Lens& lens, glm::vec2 pointer);

  std::vector<glm::vec2> outline_;
  bool dragging_ = false;  // a button went down in the picture
  bool planted_ = false;   // and added a planet
  std::optional<Aim> aim_;
  BodyHandles handles_;
};

}  // namespace virial::app
