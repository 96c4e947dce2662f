#include <fmt/format.h>

#include <algorithm>

#include "app/view/quantities.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {
namespace {

struct Curve {
  std::string name;
  std::vector<glm::dvec2> points;
};

/// Calls `draw(value, share of the way)` for a few round values.
template <class Draw>
void for_each_tick(double low, double high, const Draw& draw) {
  const double spacing = round_down((high - low) / 2);
  for (int i = 0; i < 8; ++i) {
    const double value = (std::ceil(low / spacing) + i) * spacing;
    if (value <= high) draw(fmt::format("{:.4g}", value + 0.0), static_cast<float>((value - low) / (high - low)));
  }
}

void draw_plot(const std::string& title, const std::string& x_label, const std::vector<Curve>& curves,
               std::optional<double> always_shown) {
  const std::array<ImVec4, 3> colours{kAccent, ImVec4(1, 0.78F, 0.42F, 1), ImVec4(0.55F, 0.88F, 0.62F, 1)};
  ImGui::TextUnformatted(title.c_str());
  glm::dvec2 low(HUGE_VAL, always_shown.value_or(HUGE_VAL));
  glm::dvec2 high(-HUGE_VAL, always_shown.value_or(-HUGE_VAL));
  for (std::size_t i = 0; i < curves.size(); ++i) {
    ImGui::SameLine();
    ImGui::TextColored(colours.at(i), "%s", curves[i].name.c_str());
    for (const glm::dvec2 point : curves[i].points) {
      low = glm::min(low, point);
      high = glm::max(high, point);
    }
  }
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImVec2 size(ImGui::GetContentRegionAvail().x, em(5.7F));
  ImGui::Dummy(size);
  const glm::vec2 origin(corner.x + em(3.3F), corner.y + size.y - em(1.2F));
  const glm::vec2 extent(size.x - em(3.6F), em(1.4F) - size.y);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled({origin.x, origin.y + extent.y}, {origin.x + extent.x, origin.y}, IM_COL32(120, 150, 220, 16),
                     em(0.2F));
  if (!std::isnormal(high.x - low.x) || !std::isnormal(high.y - low.y) || high.x < low.x) return;

  const ImU32 grid = ImGui::GetColorU32(ImGuiCol_Separator);
  const auto label = [&](const std::string& text, glm::vec2 point, glm::vec2 anchor) {
    const ImVec2 box = ImGui::CalcTextSize(text.c_str());
    list.AddText(ImGui::GetFont(), em(0.85F), {point.x - 0.85F * box.x * anchor.x, point.y - 0.85F * box.y * anchor.y},
                 ImGui::GetColorU32(ImGuiCol_TextDisabled), text.c_str());
  };
  for_each_tick(low.y, high.y, [&](const std::string& text, float share) {
    const float y = origin.y + share * extent.y;
    list.AddLine({origin.x, y}, {origin.x + extent.x, y}, grid);
    label(text, {origin.x - em(0.3F), y}, {1, 0.5});
  });
  for_each_tick(low.x, high.x, [&](const std::string& text, float share) {
    const float x = origin.x + share * extent.x;
    list.AddLine({x, origin.y}, {x, origin.y + extent.y}, grid);
    if (share < 0.75F) label(text, {x, origin.y + em(0.15F)}, {0.5, 0});
  });
  label(x_label, origin + glm::vec2(extent.x, em(0.15F)), {1, 0});
  for (std::size_t i = 0; i < curves.size(); ++i) {
    for (const glm::dvec2 point : curves[i].points) {
      const glm::vec2 place = origin + extent * glm::vec2((point - low) / (high - low));
      list.PathLineTo({place.x, place.y});
    }
    list.PathStroke(ImGui::GetColorU32(colours.at(i)), 0, em(0.1F));
  }
}

void draw_halo_buttons(UiState& ui, Widgets& widgets, const WebSurvey& web) {
  const Units& units = ui.status.info->units;
  const float width = width_in_row(4);
  for (std::size_t i = 0; i < std::min<std::size_t>(web.haloes.size(), 4); ++i) {
    if (i > 0) ImGui::SameLine();
    if (!widgets.button(fmt::format("Halo {}", i + 1),
                        fmt::format("Follow this halo, of mass {}", format_amount(web.haloes[i].mass, units.mass, 3)),
                        width))
      continue;
    ui.select(web.haloes[i].central_body);
    ui.director.follow(Director::Follow::body);
    ui.look.endless = true;
  }
}

void draw_web(const UiState& ui, const WebSurvey& web) {
  const Units& units = ui.status.info->units;
  std::vector<Curve> power{{"measured"}, {web.linear.empty() ? "" : "linear"}};
  for (std::size_t i = 0; i < web.spectrum.size(); ++i) {
    const PowerBand& band = web.spectrum[i];
    if (band.power > 0) power[0].points.emplace_back(std::log10(band.k), std::log10(band.power));
    if (!web.linear.empty()) power[1].points.emplace_back(std::log10(band.k), std::log10(web.linear[i] + 1e-9));
  }
  draw_plot("log Power", "log k", power, std::nullopt);
  tooltip(fmt::format("The spectrum of the density, with lengths in {}",
                      units.length.empty() ? "the scene's unit" : units.length));

  if (web.haloes.empty()) return aside("No haloes yet");
  Curve masses{std::to_string(web.haloes.size())};
  for (std::size_t i = 0; i < web.haloes.size(); ++i)
    masses.points.emplace_back(std::log10(web.haloes[i].mass), std::log10(static_cast<double>(i + 1)));
  draw_plot("log Haloes above a mass", "log M", {masses}, 0);
  tooltip(with_unit("Friends of friends, with 20 members or more of a sample. Masses:", units.mass));
}

}  // namespace

void draw_plots_tab(UiState& ui, Widgets& widgets) {
  const std::vector<Reading>& history = *ui.status.history;
  if (history.empty()) return aside("Measuring...");
  const Units& units = ui.status.info->units;
  const bool expands = ui.status.physics.gravity.expands();
  const ShownUnit clock =
      expands ? ShownUnit{1, "a"}
              : readable_unit(std::max(std::abs(history.front().time), std::abs(history.back().time)), kOfTime, units);
  const std::string time = clock.name.empty() ? "time" : clock.name;
  const auto over_time = [&](std::string name, const auto& value_of) {
    Curve curve{std::move(name)};
    for (const Reading& reading : history)
      curve.points.emplace_back(clock.factor * reading.time, std::invoke(value_of, reading));
    return curve;
  };
  if (ui.status.web) draw_halo_buttons(ui, widgets, *ui.status.web);
  if (const Gravity& gravity = ui.status.physics.gravity; gravity.forms_stars()) {
    const double suns = units.convert({1, "Msun"}, kOfMass);
    const auto yearly = [&](const Reading& reading) {
      return 1e-6 * reading.star_formation_rate * gravity.gas_units.megayear / suns;
    };
    draw_plot("Star formation (Msun/year)", time, {over_time(fmt::format("{:.3g}", yearly(history.back())), yearly)},
              0);
  }
  draw_plot(ui.status.method.gas > GasModel::adiabatic ? "Energy change, with radiation"
            : expands                                  ? "Layzer-Irvine error"
                                                       : "Energy error",
            time, {over_time(fmt::format("{:+.1e}", history.back().energy_error), &Reading::energy_error)}, 0);
  tooltip("The relative change since the start, or since the forces or bodies were changed");
  if (ui.status.web) return draw_web(ui, *ui.status.web);
  draw_plot("Virial ratio 2K/|W|", time,
            {over_time(fmt::format("{:.2f}", history.back().virial_ratio), &Reading::virial_ratio)}, 1);
  tooltip("It settles at 1 in equilibrium");

  std::vector<Curve> radii;
  for (std::size_t i = 0; i < Survey::kMassShares.size(); ++i) {
    radii.push_back(over_time(fmt::format("{:.0f}%", 100 * Survey::kMassShares.at(i)),
                              [i](const Reading& reading) { return reading.lagrangian_radii.at(i); }));
  }
  draw_plot(with_unit("Mass radii", units.length.empty() ? "" : fmt::format("({})", units.length)), time, radii, 0);
  tooltip("The Lagrangian radii round the centre of mass that hold these shares of all mass");

  if (!ui.status.survey || ui.status.survey->rotation_curve.empty()) return;
  std::vector<Curve> speeds{{"stars"}, {"circular"}};
  for (const RotationPoint& point : ui.status.survey->rotation_curve) {
    speeds[0].points.emplace_back(point.radius, shown_speed(point.rotation, units));
    speeds[1].points.emplace_back(point.radius, shown_speed(point.circular, units));
  }
  draw_plot(units.km_per_second() ? "Rotation (km/s)" : "Rotation", units.length.empty() ? "radius" : units.length,
            speeds, 0);
  tooltip("Of the first galaxy: how fast its stars go round, and the speed that would balance gravity");
}

}  // namespace virial::app
