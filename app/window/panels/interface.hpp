#pragma once

#include <memory>
#include <optional>
#include <string>

#include "app/window/desk.hpp"

namespace virial::app {

/// Lays the panels out.
class Interface {
 public:
  Interface();
  ~Interface();

  void draw(Desk& desk);

  /// The middle of a control or list entry, by its label, if the last frame drew it. For driving the window by script.
  [[nodiscard]] std::optional<glm::vec2> find(const std::string& label) const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace virial::app
