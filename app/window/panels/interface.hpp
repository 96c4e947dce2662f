#pragma once

#include <map>
#include <memory>
#include <string>

#include "app/window/ui_state.hpp"

namespace virial::app {

/// Lays the panels out.
class Interface {
 public:
  Interface();
  ~Interface();

  void draw(UiState& ui);

  /// The middles of the controls and list entries that the last frame drew, by label. For driving the window by script.
  [[nodiscard]] const std::map<std::string, glm::vec2>& controls() const;
  /// Whether a field has the keyboard.
  [[nodiscard]] static bool is_typing();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace virial::app
