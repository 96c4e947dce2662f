#pragma once

#include "app/window/ui_state.hpp"

namespace virial::app {

/// The window's picture: takes vertices from the simulation, and draws them again only when something has changed.
class Viewport {
 public:
  explicit Viewport(bool allow_interop) : allow_interop_(allow_interop), software_(render::gl_is_software()) {}

  /// Returns whether new vertices have come.
  bool exchange(UiState& ui);
  /// The bodies alone, to the window. A slow renderer draws fewer pixels while the picture changes.
  void present(UiState& ui, glm::ivec2 window_size, double seconds);
  /// The bodies and overlays at full quality.
  void draw_on(UiState& ui, const render::Picture& picture, double seconds);

  /// Whether the picture is final until something changes.
  [[nodiscard]] bool settled() const { return settled_; }
  [[nodiscard]] const render::Picture& picture() const { return *picture_; }
  /// The step whose positions are on screen.
  [[nodiscard]] std::optional<std::uint64_t> shown_step() const { return shown_step_; }

 private:
  bool allow_interop_;
  bool software_;
  bool warned_of_host_path_ = false;
  std::shared_ptr<const ShownBodies> shown_bodies_;
  Extras extras_;
  std::optional<std::uint64_t> shown_step_;

  std::unique_ptr<render::Picture> picture_;
  std::tuple<Pose, Look, glm::ivec2, Quality, float> drawn_with_;
  double unchanged_for_ = 0;
  bool settled_ = false;
  bool snap_exposure_ = true;
};

}  // namespace virial::app
