#include <fmt/format.h>

#include <algorithm>

#include "app/window/panels/panels.hpp"

namespace virial::app {
namespace {

/// Returns whether one was changed.
bool draw_fields(std::vector<FixedField>& fields, Widgets& widgets) {
  bool changed = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    FixedField& field = fields[i];
    const std::string label = fmt::format("Field {}: {}", i + 1, name_of(field.model));
    changed |= widgets.checkbox(label.c_str(), field.on, "Gravity from matter that is not simulated");
    if (!field.on) continue;
    const std::optional<double> strength = widgets.number(fmt::format("Strength {}", i + 1).c_str(), field.strength,
                                                          {0, 3}, "A factor on the field's pull", "Strength");
    field.strength = std::clamp(strength.value_or(field.strength), 0.0, 1e6);
    changed |= strength.has_value();
  }
  return changed;
}

/// With a `first` value, a number's slider lies round that.
void draw_setting(UiState& ui, Widgets& widgets, const SettingDescription& setting, const std::string& shown = {},
                  double first = 0) {
  const Physics physics = ui.spec.physics.over(ui.status.physics);
  double value = std::get<double>(setting.read(physics));
  std::optional<double> chosen;
  if (setting.kind == SettingKind::choice) {
    if (const auto index =
            widgets.one_of(setting.label, setting.choices, static_cast<std::size_t>(value), setting.help, shown))
      chosen = static_cast<double>(*index);
  } else if (setting.kind == SettingKind::flag) {
    if (bool on = value != 0; widgets.checkbox(setting.label, on, setting.help)) chosen = on ? 1 : 0;
  } else if (first > 0) {
    const Units& units = ui.status.info->units;
    const bool is_length = setting.range.dimension == kOfLength;
    caption(setting.label, is_length ? units.length : "");
    chosen = widgets.number(setting.label, value,
                            {first / 100, first * 30, true, is_length ? &units : nullptr, setting.range.dimension},
                            setting.help);
  } else {
    const auto [low, high, logarithmic] =
        setting.slider.high > 0 ? setting.slider : SettingDescription::Slider{setting.range.low, setting.range.high};
    if (widgets.bounded(setting.label, setting.unit, value, {low, high, logarithmic}, setting.help)) chosen = value;
  }
  if (!chosen) return;
  PhysicsChoices one;
  one.choose(setting, *chosen);
  ui.spec.physics = changes_between(physics, one.over(physics)).over(ui.spec.physics);
  ui.submit();
}

/// Each change makes the universe anew, so a slider acts when it is let go.
void draw_cosmology(UiState& ui, Widgets& widgets, const Cosmology& running) {
  Cosmology chosen = ui.dragged_cosmology.value_or(ui.spec.cosmology.value_or(running));
  bool held = false;
  const auto setting = [&](const char* label, const char* unit, double& value, const Widgets::Span& span,
                           const char* tip) {
    widgets.bounded(label, unit, value, span, tip);
    held = held || widgets.slider_held;
  };
  setting("Omega matter", "", chosen.matter, {0.05, 1.5},
          "Its share of the critical density. The same ripples start again.");
  setting("Omega lambda", "", chosen.lambda, {0, 1}, "That of dark energy");
  setting("Sigma 8", "", chosen.sigma8, {0.2, 2}, "The ripples' size today, in spheres of 8 Mpc/h");
  setting("Warm dark matter", "keV", chosen.warm_mass, {0, 1},
          "The lighter it is, the more it wipes out small ripples; 0 is cold");
  ui.dragged_cosmology = held ? std::optional(chosen) : std::nullopt;
  if (held || chosen == ui.spec.cosmology.value_or(running)) return;
  ui.spec.cosmology = chosen;
  ui.submit();
}

}  // namespace

void draw_physics_tab(UiState& ui, Widgets& widgets) {
  const RunStatus& status = ui.status;
  PhysicsChoices& chosen = ui.spec.physics;
  const Physics physics = chosen.over(status.physics);
  const Gravity& first = status.info->physics.gravity;

  if (const Description& scene = status.info->description; scene.is_universe() && scene.cosmology)
    draw_cosmology(ui, widgets, *scene.cosmology);
  if (status.info->could_expand && !first.is_periodic() &&
      widgets.button("Run as an expanding box", "Starts again, with periodic gravity", -FLT_MIN)) {
    chosen = {setting::kBoundary(Boundary::periodic)};
    ui.submit();
  }

  const ForceMethod& wanted = physics.gravity.method;
  if (status.info->has_softenings) draw_setting(ui, widgets, setting::kOwnSoftening);
  ImGui::BeginDisabled(wanted.own_softening);
  draw_setting(ui, widgets, setting::kSoftening, {},
               first.softening > 0 ? first.softening : 0.01 * status.appearance->scales.radius);
  ImGui::EndDisabled();
  draw_setting(ui, widgets, setting::kGravity, {}, first.unit());
  if (ImGui::BeginTable("physics 1", 2)) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();  // or the columns' labels would differ in height
    draw_setting(ui, widgets, setting::kSolver,
                 wanted.solver == Solver::automatic ? fmt::format("auto: {}", name_of(status.method.solver)) : "");
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();
    status.method.solver == Solver::fmm ? draw_setting(ui, widgets, setting::kAccuracy)
                                        : draw_setting(ui, widgets, setting::kPrecision);
    ImGui::EndTable();
  }
  draw_setting(ui, widgets, setting::kIntegrator);

  const Contents contents{
      status.info->has_gas || physics.gravity.has_gas(),
      std::ranges::any_of(status.appearance->markers, [](const Marker& marker) { return marker.globe.radius > 0; })};
  for (const SettingDescription* setting : all_settings()) {
    if (setting->has_widget != nullptr && setting->has_widget(physics, contents)) draw_setting(ui, widgets, *setting);
  }
  if (std::vector<FixedField> fields = physics.gravity.fields; draw_fields(fields, widgets)) {
    chosen.set(setting::kFields, fields);
    ui.submit();
  }

  if (const render::BodyBuffers* buffers = ui.view.buffers()) {
    read_out("Positions via", buffers->path_name());
    aside(buffers->path_reason());
  }
  for (const std::string& note : status.info->notes) aside(note);
}

}  // namespace virial::app
