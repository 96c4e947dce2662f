#include <fmt/format.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"
#include "sim/core/numbers.hpp"
#include "sim/devices.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app {
namespace {

void draw_source(UiState& ui, Widgets& widgets) {
  const std::string& title = ui.status.info->description.title;
  const std::filesystem::path source = ui.status.spec.source;
  const std::string name = (!title.empty()     ? title
                            : !ui.file.empty() ? ui.file.stem().string()
                                               : source.filename().string()) +
                           (ui.has_unsaved_work() ? " *" : "");
  if (widgets.button(name + "###Scene", "Choose a scene from the gallery (G)", -em(4.0F))) ui.sheet = Sheet::gallery;
  widgets.remember("Scene");
  ImGui::SameLine();
  if (widgets.button("Open", "Open a scene or data file (Ctrl O), or drop one on the window", -FLT_MIN))
    ui.sheet = Sheet::picker;
}

void draw_transport(UiState& ui, Widgets& widgets) {
  const RunStatus& status = ui.status;
  const float width = width_in_row(4);
  if (widgets.button(status.paused ? "Play" : "Pause", "Space", width, status.paused))
    ui.simulation.set_paused(!status.paused);
  ImGui::SameLine();
  if (widgets.button("Step", "One step (right arrow)", width)) ui.simulation.step_once();
  ImGui::SameLine();
  if (widgets.button("Reverse", "Turn time round (B)", width, status.physics.dt < 0)) ui.reverse_time();
  ImGui::SameLine();
  if (widgets.button("Reset", "Back to the start (Backspace)", width)) ui.reset();
  if (const auto speed =
          widgets.number("Speed", ui.speed, {0.05, 100, true},
                         "Times the scene's pace, at the same accuracy, as far as the device can", "Speed"))
    ui.speed = std::clamp<double>(*speed, 1e-3, kMostStepsPerFrame);
}

void draw_step_size(UiState& ui, Widgets& widgets) {
  const RunStatus& status = ui.status;
  const bool expands = status.physics.gravity.expands();
  const std::string unit = expands ? "ln a" : status.info->units.time;
  const double usual = std::abs(status.info->physics.dt);
  std::optional<double> dt =
      widgets.number(setting::kDt.label, ui.spec.physics[setting::kDt].value_or(status.physics.dt),
                     {usual / 100, usual * 30, true, expands ? nullptr : &status.info->units, kOfTime},
                     "Larger steps go faster and are less accurate",
                     unit.empty() ? setting::kDt.label : fmt::format("{} ({})", setting::kDt.label, unit));
  const std::optional<double> suggested = status.survey ? status.survey->suggested_dt : std::nullopt;
  if (suggested && std::abs(*suggested) < std::abs(status.physics.dt)) {
    ImGui::AlignTextToFramePadding();
    ImGui::TextColored(kWarning, "This step is too large.");
    tooltip("The tightest orbits get only a few steps, so they gain energy that they should not have");
    ImGui::SameLine();
    if (widgets.button(fmt::format("Use {:g}", std::abs(*suggested)), "", -FLT_MIN))
      dt = std::copysign(*suggested, status.physics.dt);
    widgets.remember("Use suggestion");
  }
  if (status.survey && !status.survey->warning.empty()) coloured_text(kWarning, "Warning: " + status.survey->warning);
  if (!dt) return;
  ui.spec.physics.set(setting::kDt, dt);
  ui.submit();
}

void draw_device_list(UiState& ui, Widgets& widgets) {
  ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("Device");
  ImGui::SameLine();
  const Device& used = ui.status.shown_bodies->device;
  if (!widgets.begin_list("Device", fmt::format("{}   {}", used.id, used.name),
                          "Where gravity is computed; the bodies carry over"))
    return;
  for (const Device& device : ui.devices) {
    const std::string shown = fmt::format("{}   {}   ({})", device.id, device.name, describe_fitness(device));
    if (widgets.list_entry(device.id, shown, device.id == used.id, device.available()) && device.id != used.id) {
      ui.spec.device = device.id;
      ui.submit();
    }
  }
  ImGui::EndCombo();
}

}  // namespace

void MainControls::draw_body_count(UiState& ui, Widgets& widgets) {
  constexpr std::size_t kMostOnSlider = 20'000'000;
  const RunStatus& status = ui.status;
  const std::size_t most = status.steps > 0 ? kMostOnSlider : status.info->most_bodies.value_or(kMostOnSlider);
  const std::size_t count =
      status.changing && status.steps == 0 ? ui.spec.bodies.value_or(status.bodies()) : status.bodies();
  // Each count means new bodies, so the slider acts when it is let go.
  const bool dragging = dragged_count_ > 0;
  double value = dragging ? dragged_count_ : static_cast<double>(count);
  const auto chosen = [&] {
    const auto rounded = static_cast<std::size_t>(std::llround(round_to_two_digits(value)));
    return value >= static_cast<double>(most) ? most : std::clamp<std::size_t>(rounded, 1, most);
  };

  const auto is_single = [](const Component& part) { return part.model == Model::body; };
  ImGui::BeginDisabled(status.is_series || std::ranges::all_of(status.info->description.components, is_single));
  const auto typed = widgets.slider_and_field("Bodies", std::to_string(dragging ? chosen() : count), value,
                                              {most > 10'000 ? 300.0 : 1.0, static_cast<double>(most), true},
                                              "Thins or splits them where they are; type 64k or 2M", "Bodies");
  ImGui::EndDisabled();
  dragged_count_ = widgets.slider_held ? value : 0;
  if (typed || widgets.slider_released) ui.attempt([&] { ui.set_count(typed ? parse_count(trim(*typed)) : chosen()); });
  if (status.resampled &&
      widgets.button("Start again with this many", "With new bodies, from the beginning", -FLT_MIN)) {
    ui.spec.bodies = status.bodies();
    ui.submit();
    ui.simulation.reset();
  }
}

void MainControls::draw(UiState& ui, Widgets& widgets) {
  draw_source(ui, widgets);
  draw_transport(ui, widgets);
  draw_step_size(ui, widgets);
  draw_body_count(ui, widgets);
  draw_device_list(ui, widgets);
  sky_.draw(ui, widgets);
}

}  // namespace virial::app
