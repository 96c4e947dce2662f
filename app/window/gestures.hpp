#pragma once

#include "app/window/ui_state.hpp"

struct GLFWwindow;

namespace virial::app {

/// The mouse and the flight keys, where no panel takes them.
class Gestures {
 public:
  /// `lens` is for the window's pixels.
  void handle(UiState& ui, GLFWwindow* window, const Lens& lens, double seconds);
  /// The arrow of a throw, and a ring round the selected body.
  void annotate(UiState& ui, const Lens& lens) const;

 private:
  struct Aim {
    glm::vec2 from;
    glm::vec2 to;
  };

  static Vec3 velocity_of(const Aim& aim, const UiState& ui, const Lens& lens);
  void aim(UiState& ui, const Lens& lens, glm::vec2 pointer);

  bool dragging_ = false;  // a button went down in the picture
  std::optional<Aim> aim_;
};

}  // namespace virial::app
