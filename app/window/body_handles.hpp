#pragma once

#include "app/window/ui_state.hpp"

namespace virial::app {

inline constexpr glm::vec4 kMarkColour{0.55, 0.78, 1, 1};

/// What the selected body's velocity and elements count from.
struct Primary {
  Motion motion;
  double gm = 0;  ///< zero if it is no body, but the system's centre of mass
  std::string name;
};

Primary primary_of(const UiState& ui, const BodyReading& body);

/// The selected body's ring, arrow and orbit. Dragging the ring moves it, and dragging the arrow's tip sets its
/// velocity.
class BodyHandles {
 public:
  /// Returns whether it has the mouse. `em` is a letter's height in pixels.
  bool handle(UiState& ui, const Lens& lens, glm::vec2 pointer, float em);
  void draw(UiState& ui, const Lens& lens, float em) const;

 private:
  struct Drag {
    bool turns_arrow;
    bool was_paused;
    glm::vec2 from;
    glm::vec2 to;
  };

  /// As the drag would leave it.
  [[nodiscard]] Motion dragged(const UiState& ui, const Lens& lens, const BodyReading& body) const;

  std::optional<Drag> drag_;
};

}  // namespace virial::app
