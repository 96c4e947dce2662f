#include <fmt/format.h>

#include "app/window/panels/panels.hpp"
#include "sim/core/calendar.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/text_fields.hpp"

namespace virial::app {
namespace {

constexpr std::size_t kMostFound = 6;

void draw_date(UiState& ui, Widgets& widgets) {
  const std::optional<double> date = ui.status.info->units.date_at(ui.status.time);
  if (!date) return;
  caption("Date", "TDB");
  ImGui::BeginDisabled(!ui.status.info->catalogue.follows_date);
  std::optional<std::string> typed = widgets.field("Date", format_date(*date, 0.01), -em(4.0F));
  tooltip("Start again on this date, like 2029-04-13 21:46, from 1800 to 2200");
  ImGui::SameLine();
  if (widgets.button("Now", "Start again at this moment, paused", -FLT_MIN)) typed = "now";
  ImGui::EndDisabled();
  if (!typed) return;
  ui.attempt([&] {
    const std::optional<double> before = std::exchange(ui.spec.date, date_named(trim(*typed)));
    ui.simulation.set_paused(true);
    before == ui.spec.date ? ui.simulation.reset() : ui.submit();
  });
}

}  // namespace

void SkyControls::draw_systems(UiState& ui, Widgets& widgets) {
  const CatalogueFacts& catalogue = ui.status.info->catalogue;
  if (catalogue.systems.size() < 2) return;
  caption("Host star", fmt::format("of {}", catalogue.systems.size()));
  if (!widgets.begin_list("Host star", catalogue.system, "The system to show")) return;
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  widgets.search_field("Find a star", host_filter_);
  const std::string wanted = plain_spelling(trim(host_filter_));
  for (const std::string& host : catalogue.systems) {
    if (plain_spelling(host).find(wanted) == std::string::npos ||
        !widgets.list_entry(host, host, host == catalogue.system))
      continue;
    ui.spec.system = host;
    ui.spec.bodies.reset();
    ui.submit();
  }
  ImGui::EndCombo();
}

void SkyControls::draw_search(UiState& ui, Widgets& widgets) {
  const std::shared_ptr<const Bodies>& bodies = ui.status.constants;
  if (bodies->names.size() <= 2 * kMostFound) return;
  if (widgets.search_field("Find a body", sought_) || searched_.lock() != bodies) {
    found_ = trim(sought_).empty() ? std::vector<std::size_t>() : search_names(*bodies, trim(sought_), kMostFound);
    searched_ = bodies;
  }
  if (found_.empty() && !trim(sought_).empty()) aside("No name holds that");
  for (const std::size_t body : found_) {
    if (!widgets.list_entry(bodies->names.at(body), bodies->names.at(body), ui.selected == body)) continue;
    ui.select(static_cast<std::uint32_t>(body));
    sought_.clear();
    searched_.reset();
  }
}

void SkyControls::draw(UiState& ui, Widgets& widgets) {
  draw_date(ui, widgets);
  draw_systems(ui, widgets);
  draw_search(ui, widgets);
}

}  // namespace virial::app
