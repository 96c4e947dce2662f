#include "app/window/panels/panels.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {

void ThrowTab::draw(UiState& ui, Widgets& widgets) {
  caption("Throw in");
  const float width = width_in_row(3);
  const bool crowded = !ui.status.appearance->all_marked();
  const auto missile = [&](const char* label, Missile kind, bool possible) {
    const char* tip = possible ? "Then drag in the picture, from where it starts toward where it goes"
                               : "This needs a scene of many bodies";
    if (widgets.button(label, tip, kind == Missile::rocky_planet ? -FLT_MIN : width, ui.armed == kind, possible))
      ui.armed = ui.armed == kind ? std::nullopt : std::optional(kind);
  };
  missile("Black hole", Missile::black_hole, true);
  ImGui::SameLine();
  missile("Cluster", Missile::cluster, crowded);
  ImGui::SameLine();
  missile("Galaxy", Missile::galaxy, crowded);
  if (ui.status.appearance->is_rock) missile("Rocky planet", Missile::rocky_planet, true);
  if (ui.sun() && widgets.button("Planet", "Then click where it is to go round, on a circle", -FLT_MIN,
                                 ui.armed == Missile::planet))
    ui.armed = ui.armed == Missile::planet ? std::nullopt : std::optional(Missile::planet);
  widgets.bounded("Mass", "share of the system's", ui.missile_share, {1e-4, 3, true}, "Of what is thrown");

  const Description& scene = ui.status.info->description;
  const std::optional<Encounter> now = encounter_of(scene);
  if (!now) return;
  ImGui::Separator();
  // Each change starts the run again, so sliders act when they are let go.
  Encounter edited = dragged_.value_or(ui.spec.encounter.value_or(*now));
  bool changed = dragged_.has_value();
  bool held = false;
  const auto edit = [&](const char* label, const std::string& unit, double& value, const Widgets::Span& span,
                        const char* tip) {
    changed = widgets.bounded(label, unit, value, span, tip) || changed;
    held = held || widgets.slider_held;
  };
  const double size = ui.status.appearance->scales.radius;
  edit("Mass ratio", "", edited.mass_ratio, {0.01, 10, true}, "The second's mass over the first's");
  edit("Pericentre", ui.status.info->units.length, edited.pericentre,
       {round_down(size / 100), round_down(size * 10), true}, "The closest approach, if they were points");
  edit("Eccentricity", "", edited.eccentricity, {0, 3}, "Below 1 they are bound");
  edit("First inclination", "degrees", edited.inclinations[0], {0, 180},
       "At 0 it spins with the orbit, at 180 against it");
  edit("Second inclination", "degrees", edited.inclinations[1], {0, 180},
       "At 0 it spins with the orbit, at 180 against it");
  dragged_ = changed && held ? std::optional(edited) : std::nullopt;
  if (!changed || held) return;
  ui.spec.encounter = edited;
  ui.submit();
}

}  // namespace virial::app
