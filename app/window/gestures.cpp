#include "app/window/gestures.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include "app/view/quantities.hpp"

namespace virial::app {
namespace {

float letter_height() { return ImGui::GetFontSize() * ImGui::GetIO().DisplayFramebufferScale.y; }

glm::vec2 to_glm(const ImVec2& point) { return {point.x, point.y}; }

void fly(UiState& ui, GLFWwindow* window, double seconds) {
  const auto along = [&](int more, int less) { return glfwGetKey(window, more) - glfwGetKey(window, less); };
  const glm::vec3 move(along(GLFW_KEY_D, GLFW_KEY_A), along(GLFW_KEY_E, GLFW_KEY_Q), along(GLFW_KEY_W, GLFW_KEY_S));
  const ImGuiIO& io = ImGui::GetIO();
  if (move == glm::vec3(0) || io.WantTextInput || io.KeyCtrl) return;
  ui.director.steer().fly(move * static_cast<float>(seconds * (io.KeyShift ? 4 : 1.2)));
}

}  // namespace

// A drag of half the picture gives the speed of the system's fast bodies.
Vec3 Gestures::velocity_of(const Aim& aim, const UiState& ui, const Lens& lens) {
  return ui.status.appearance->scales.speed / ui.director.pose().radius *
         (lens.unproject(aim.to) - lens.unproject(aim.from));
}

void Gestures::aim(UiState& ui, const Lens& lens, glm::vec2 pointer) {
  if (!aim_) return;
  aim_->to = pointer;
  if (ui.armed && ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  if (ui.armed) {
    ui.throw_missile(*ui.armed, lens.unproject(aim_->from),
                     ui.view.instant().frame.velocity + velocity_of(*aim_, ui, lens));
  }
  ui.armed.reset();
  aim_.reset();
}

void Gestures::handle(UiState& ui, GLFWwindow* window, const Lens& lens, double seconds) {
  fly(ui, window, seconds);
  const ImGuiIO& io = ImGui::GetIO();
  const glm::vec2 pointer = to_glm(io.MousePos) * to_glm(io.DisplayFramebufferScale);
  if (aim_) return aim(ui, lens, ImGui::IsMousePosValid() ? pointer : aim_->to);
  if (handles_.handle(ui, lens, pointer, letter_height()) || io.WantCaptureMouse) return;
  if (io.MouseWheel != 0) ui.director.steer().zoom(io.MouseWheel, ui.status.appearance->scales.radius);

  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    ui.sheet = Sheet::none;
    if (ui.armed == Missile::planet) {
      ui.armed.reset();
      planted_ = true;
      return ui.add_planet(lens, pointer);
    }
    planted_ = false;
    if (ui.armed) aim_ = {pointer, pointer};
  }
  const bool was_click =
      dragging_ && ImGui::IsMouseReleased(ImGuiMouseButton_Left) && io.MouseDragMaxDistanceSqr[0] < 16;
  if (was_click && !planted_ && ui.view.buffers() != nullptr)
    ui.select(ui.view.pick(ui.composer.renderer(), lens, ui.look, pointer));
  const bool continued = std::exchange(dragging_, ImGui::IsAnyMouseDown() && !aim_);
  const glm::vec2 drag = to_glm(io.MouseDelta) / std::max(1.0F, std::min(io.DisplaySize.x, io.DisplaySize.y));
  if (!continued || !dragging_ || drag == glm::vec2(0)) return;
  CameraRig& rig = ui.director.steer();
  if (!ImGui::IsMouseDown(ImGuiMouseButton_Left) || io.KeyShift) {
    rig.pan(drag);
  } else if (ui.director.free_flight) {
    rig.look_around(drag);
  } else {
    rig.orbit(drag);
  }
}

void Gestures::annotate(UiState& ui, const Lens& lens) const {
  render::Canvas& canvas = ui.composer.canvas();
  const float em = letter_height();
  if (aim_) {
    const Units& units = ui.status.info->units;
    canvas.ring(aim_->from, 0.5F * em, em / 8, kMarkColour);
    canvas.arrow(aim_->from, aim_->to, em / 7, kMarkColour);
    const float side = aim_->to.x < aim_->from.x ? -1 : 1;
    canvas.text(aim_->to + glm::vec2(side * em / 2, 0), {0.5F - side / 2, 0.5}, em, kMarkColour,
                format_amount(shown_speed(norm(velocity_of(*aim_, ui, lens)), units), speed_unit(units), 3));
  }
  handles_.draw(ui, lens, em);
}

}  // namespace virial::app
