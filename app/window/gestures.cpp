#include "app/window/gestures.hpp"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include "app/view/camera_path.hpp"
#include "app/view/quantities.hpp"

namespace virial::app {
namespace {

float letter_height() { return ImGui::GetFontSize() * ImGui::GetIO().DisplayFramebufferScale.y; }

glm::vec2 to_glm(const ImVec2& point) { return {point.x, point.y}; }

/// The edges of a 16:9 frame and, unless the camera is on it, its path.
void draw_film_guides(UiState& ui, const Lens& lens, float em) {
  constexpr int kPieces = 200;
  constexpr glm::vec4 kFaint(glm::vec3(kMarkColour), 0.55);
  render::Canvas& canvas = ui.composer.canvas();
  const glm::vec2 middle = lens.project(lens.target()).value_or(glm::vec3());
  const glm::vec2 half = static_cast<float>(ui.frame_height(lens.size()) / 2) * glm::vec2(16.0F / 9, 1);
  for (const float side : {-1.0F, 1.0F}) {
    canvas.line(middle + side * half, middle + side * half * glm::vec2(1, -1), em / 12, kFaint);
    canvas.line(middle + side * half, middle + side * half * glm::vec2(-1, 1), em / 12, kFaint);
  }
  const std::vector<Keyframe>& path = ui.staging.path;
  if (path.empty() || ui.director.following() == Director::Follow::path) return;
  const Basis basis = ui.view.frame(ui.look).basis();
  const auto eye_of = [&](const Pose& pose) {
    return basis.place(ui.director.as_shown(pose).target + eye_distance(pose) * EyeAxes(pose).back);
  };
  std::vector<Vec3> eyes;
  for (int i = 0; i <= kPieces; ++i)
    eyes.push_back(eye_of(pose_on_path(path, std::lerp(path.front().seconds, path.back().seconds, 1.0 * i / kPieces))));
  draw_curve(canvas, lens, eyes, {}, kFaint);
  for (const Keyframe& key : path) {
    const Vec3 eye = eye_of(key.pose);
    const std::optional<glm::vec3> seen = lens.project(eye);
    const std::optional<glm::vec3> ahead =
        lens.project(eye + 0.15 * (basis.place(ui.director.as_shown(key.pose).target) - eye));
    if (seen && ahead && seen->z > 0.05) canvas.arrow(*seen, *ahead, em / 10, kMarkColour);
  }
}

/// The eye stays outside the body that is followed, and can reach the smallest.
double least_view(const Appearance& appearance, const UiState& ui) {
  const double per_distance = std::tan(glm::radians(ui.director.pose().fov / 2));
  double least = 1e-4 * appearance.scales.radius;
  for (const Marker& marker : appearance.markers) {
    const double nearest =
        per_distance * std::max(1.15 * marker.globe.radius, 8 * appearance.gravitational_radius(marker));
    if (nearest > 0 && (marker.body == ui.selected || marker.handle() == ui.look.centre_on)) return nearest;
    if (nearest > 0) least = std::min(least, nearest);
  }
  return least;
}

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

void Gestures::outline(UiState& ui, const Lens& lens, glm::vec2 pointer) {
  const glm::vec2 first = outline_.front();
  if (ui.outlining == Outline::box) outline_ = {first, {pointer.x, first.y}, pointer, {first.x, pointer.y}};
  if (glm::distance(outline_.back(), pointer) > 4 && ui.outlining == Outline::lasso) outline_.push_back(pointer);
  if (ui.outlining && ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
  if (ui.outlining) ui.tag(lens, outline_);
  ui.outlining.reset();
  outline_.clear();
}

void Gestures::handle(UiState& ui, GLFWwindow* window, const Lens& lens, double seconds) {
  fly(ui, window, seconds);
  const ImGuiIO& io = ImGui::GetIO();
  const glm::vec2 pointer = to_glm(io.MousePos) * to_glm(io.DisplayFramebufferScale);
  if (aim_) return aim(ui, lens, ImGui::IsMousePosValid() ? pointer : aim_->to);
  if (!outline_.empty()) return outline(ui, lens, ImGui::IsMousePosValid() ? pointer : outline_.back());
  if (handles_.handle(ui, lens, pointer, letter_height()) || io.WantCaptureMouse) return;
  if (io.MouseWheel != 0)
    ui.director.steer().zoom(io.MouseWheel, ui.status.appearance->scales.radius, least_view(*ui.status.appearance, ui));

  if (ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    ui.sheet = Sheet::none;
    ui.shows_welcome = false;
    if (ui.outlining) return outline_.push_back(pointer);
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
  for (std::size_t i = 0; i < outline_.size(); ++i)
    canvas.line(outline_[i], outline_[(i + 1) % outline_.size()], em / 10, kMarkColour);
  if (ui.shot(lens.size()).raised > 0 && !ui.view.comparison_run) draw_film_guides(ui, lens, em);
  handles_.draw(ui, lens, em);
}

}  // namespace virial::app
