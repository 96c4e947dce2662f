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
                                                          {0, 3}, "A factor on the field's pull");
    field.strength = std::clamp(strength.value_or(field.strength), 0.0, 1e6);
    changed |= strength.has_value();
  }
  return changed;
}

/// Returns whether something was chosen.
bool draw_gas(const Gravity& gravity, PhysicsChoices& chosen, Widgets& widgets) {
  const PhysicsChoices before = chosen;
  if (const auto gas =
          widgets.choice("Gas", gravity.method.gas, "Whether gas has pressure, keeps its heat, or makes stars")) {
    chosen.gas = gas;
    if (gas != GasModel::off) chosen.integrator = Integrator::block;
  }
  const auto setting = [&](const char* label, const char* unit, std::optional<double>& choice, double value,
                           const Widgets::Span& span, const char* tip) {
    if (widgets.bounded(label, unit, value, span, tip)) choice = value;
  };
  if (gravity.method.gas == GasModel::adiabatic)
    setting("Gamma", "", chosen.gamma, gravity.gamma, {1.001, 3}, "The ratio of specific heats");
  if (gravity.forms_stars()) {
    const StarFormation& stars = gravity.stars;
    setting("Efficiency", "", chosen.efficiency, stars.efficiency, {1e-4, 1, true},
            "The share of the gas that becomes stars in a free-fall time");
    setting("Threshold", "atoms/cm³", chosen.threshold, stars.threshold, {1e-3, 1e3, true},
            "Thinner gas makes no stars");
    setting("Feedback", "", chosen.feedback, stars.feedback, {0, 1},
            "The share of the supernovae's energy that heats the gas");
    setting("Cold temperature", "K", chosen.cold_temperature, stars.temperature, {100, 1e6, true},
            "What the gas cools to");
  }
  return chosen != before;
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
  const auto set = [&](auto& choice, const auto& value) {
    if (!value) return;
    choice = value;
    ui.submit();
  };

  if (const Description& scene = status.info->description; scene.is_universe() && scene.cosmology)
    draw_cosmology(ui, widgets, *scene.cosmology);
  if (status.info->could_expand && !first.is_periodic() &&
      widgets.button("Run as an expanding box", "Starts again, with periodic gravity", -FLT_MIN)) {
    chosen = {.boundary = Boundary::periodic};
    ui.submit();
  }

  caption("Steps per frame");
  const std::optional<double> steps =
      widgets.number("Steps per frame", ui.spec.steps_per_frame.value_or(status.progress.steps_per_frame),
                     {1, 1000, true}, "Speeds the run up at the same accuracy, as far as the device can");
  if (steps)
    set(ui.spec.steps_per_frame,
        std::optional(static_cast<int>(std::clamp<double>(std::round(*steps), 1, kMostStepsPerFrame))));

  bool own = physics.gravity.method.own_softening;
  if (status.info->has_softenings &&
      widgets.checkbox("Each body's own softening", own, "As the scene or file gives it"))
    set(chosen.own_softening, std::optional(own));
  ImGui::BeginDisabled(own);
  caption("Softening", status.info->units.length);
  const double softening = first.softening > 0 ? first.softening : 0.01 * status.appearance->scales.radius;
  set(chosen.softening, widgets.number("Softening", physics.gravity.softening,
                                       {softening / 100, softening * 30, true, &status.info->units, kOfLength},
                                       "Gravity fades within this distance, which spares close passes"));
  ImGui::EndDisabled();
  caption("Gravitational constant");
  const double gravity = first.unit();
  set(chosen.gravity,
      widgets.number("G", physics.gravity.constant, {gravity / 10, gravity * 10, true}, "G, in the scene's units"));

  const ForceMethod& wanted = physics.gravity.method;
  if (ImGui::BeginTable("physics 1", 2)) {
    ImGui::TableNextColumn();
    ImGui::AlignTextToFramePadding();  // as ImGui does for the second column
    set(chosen.solver,
        widgets.choice(
            "Solver", wanted.solver, "Sum every pair, or use the fast multipole method",
            wanted.solver == Solver::automatic ? fmt::format("auto: {}", name_of(status.method.solver)) : ""));
    ImGui::TableNextColumn();
    if (status.method.solver == Solver::fmm) {
      set(chosen.accuracy,
          widgets.choice("Accuracy", wanted.accuracy, "Median force errors within 2e-3, 7e-4 or 1e-4"));
    } else {
      set(chosen.precision, widgets.choice("Precision", wanted.precision, "Of the force arithmetic"));
    }
    ImGui::EndTable();
  }
  set(chosen.integrator,
      widgets.choice(
          "Integrator", physics.integrator,
          "Second order, fourth order, adaptive for a few masses, Wisdom-Holman for planets, or a step for each body"));

  if (status.info->has_gas && draw_gas(physics.gravity, chosen, widgets)) ui.submit();
  bool merging = physics.merging;
  if (std::ranges::any_of(status.appearance->markers, [](const Marker& marker) { return marker.globe.radius > 0; }) &&
      widgets.checkbox("Merge on contact", merging, "What touches a body with a size becomes part of it"))
    set(chosen.merging, std::optional(merging));

  if (std::vector<FixedField> fields = physics.gravity.fields; draw_fields(fields, widgets))
    set(chosen.fields, std::optional(fields));

  if (const render::BodyBuffers* buffers = ui.view.buffers()) {
    read_out("Positions via", buffers->path_name());
    aside(buffers->path_reason());
  }
  for (const std::string& note : status.info->notes) aside(note);
}

}  // namespace virial::app
