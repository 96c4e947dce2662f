#include <algorithm>
#include <functional>

#include "app/measure/measures.hpp"
#include "app/view/quantities.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {
namespace {

std::string titled(const char* quantity, const std::string& unit) {
  return unit.empty() ? quantity : fmt::format("{} ({})", quantity, unit);
}

void add_histories(Plots& plots, const std::vector<Reading>& history, const Run& run) {
  const SceneInfo& info = *run.info();
  const Gravity& gravity = run.simulation().physics().gravity;
  // The axis has room for the scene's whole film from the start.
  const double start = history.front().time;
  const double end =
      gravity.expands() ? 1
                        : start + info.physics.dt * info.description.steps_per_frame * kFramesPerSecond * info.length();
  const ShownUnit clock =
      gravity.expands() ? ShownUnit() : readable_unit(std::max(std::abs(start), std::abs(end)), kOfTime, info.units);
  const Axis time{gravity.expands() ? "Scale factor" : titled("Time", clock.name), false,
                  clock.factor * std::min(start, end), clock.factor * std::max(start, end)};
  const auto over_time = [&](std::string name, const auto& value_of) {
    Curve curve{std::move(name)};
    for (const Reading& reading : history)
      curve.points.emplace_back(clock.factor * reading.time, std::invoke(value_of, reading));
    return curve;
  };
  if (forms_stars(gravity)) {
    const double yearly = 1e-6 * gravity.physical_units.megayear / info.units.convert({1, "Msun"}, kOfMass);
    plots.push_back({PlotKind::star_formation,
                     "Star formation",
                     "The rate that the gas's present densities call for",
                     time,
                     Axis{"Msun/year", false, 0, 0},
                     {over_time("", [&](const Reading& reading) { return yearly * reading.star_formation_rate; })}});
  }
  if (gravity.has_rock()) {
    const double moon = info.units.convert({7.346e22, "kg"}, kOfMass);
    plots.push_back({PlotKind::disc,
                     "Mass in orbit",
                     "Bound to the largest planet, with the angular momentum to stay above it",
                     time,
                     Axis{"Moons", false, 0, 1},
                     {over_time("", [&](const Reading& reading) { return reading.disc_mass / moon; })}});
  }
  plots.push_back({PlotKind::energy,
                   gravity.has_gas() && !gravity.is_adiabatic() ? "Energy change, with radiation"
                   : gravity.expands()                          ? "Layzer-Irvine error"
                                                                : "Energy error",
                   "The relative change since the start, or since the forces or bodies were changed",
                   time,
                   Axis{"", false, 0, 0},
                   {over_time("", &Reading::energy_error)}});
  if (gravity.is_periodic()) return;
  if (run.simulation().physics().relativity && run.simulation().size() <= kFewBodies) {
    plots.insert(plots.begin(), {PlotKind::wave,
                                 "Wave's strain × distance",
                                 "Of the gravitational wave along the z axis, by the quadrupole formula",
                                 time,
                                 Axis{info.units.length, false, 0, 0},
                                 {over_time("", &Reading::strain)}});
  }
  if (history.back().cluster.core_radius > 0) {
    plots.push_back({PlotKind::core,
                     "Core radius",
                     "It shrinks until hard binaries heat the core",
                     time,
                     Axis{info.units.length, false, 0, 0},
                     {over_time("", [](const Reading& reading) { return reading.cluster.core_radius; })}});
    plots.push_back(
        {PlotKind::binaries,
         "Binaries and escapers",
         "Pairs that are bound by over kT, and stars that have left for good",
         time,
         Axis{"", false, 0, 4},
         {over_time("hard binaries",
                    [](const Reading& reading) { return static_cast<double>(reading.cluster.hard_binaries); }),
          over_time("escapers",
                    [](const Reading& reading) { return static_cast<double>(reading.cluster.escapers); })}});
  }
  // It would take rock's pressure for an ideal gas's.
  if (!gravity.has_rock())
    plots.push_back({PlotKind::virial_ratio,
                     "Virial ratio 2K/|W|",
                     "It settles at 1 in equilibrium",
                     time,
                     Axis{"", false, 0, 1.5},
                     {over_time("", &Reading::virial_ratio)}});
  Plot& radii =
      plots.emplace_back(Plot{PlotKind::radii, "Mass radii", "The Lagrangian radii that hold these shares of all mass",
                              time, Axis{info.units.length, false, 0, 0}});
  for (std::size_t i = 0; i < Survey::kMassShares.size(); ++i) {
    radii.curves.push_back(over_time(fmt::format("{:.0f}%", 100 * Survey::kMassShares.at(i)),
                                     [i](const Reading& reading) { return reading.lagrangian_radii.at(i); }));
  }
}

Plot rotation_plot(const Survey& survey, const Run& run, const Scales& scales) {
  constexpr int kPoints = 36;
  const Units& units = run.info()->units;
  const double notch = round_down(scales.radius / 1.5);
  const double farthest = notch * std::ceil(2.2 * scales.radius / notch);
  std::vector<double> radii;
  for (int i = 1; i <= kPoints; ++i) radii.push_back(farthest * std::pow(static_cast<double>(i) / kPoints, 1.4));
  const auto curve_of = [&](const char* name, const Bodies& sources, const Gravity& gravity) {
    Curve curve{name};
    const std::vector<double> speeds = circular_speeds(sources, gravity, survey.core.position, survey.spin_axis, radii);
    for (std::size_t i = 0; i < radii.size(); ++i) curve.points.emplace_back(radii[i], shown_speed(speeds[i], units));
    return curve;
  };
  Plot plot{PlotKind::rotation, "Rotation",
            "Of the first galaxy: the speed that would balance all gravity, the same for visible matter alone, and how "
            "fast its stars do go round",
            Axis{titled("Radius", units.length), false, 0, farthest}, Axis{speed_unit(units), false, 0, 0}};
  Gravity gravity = run.simulation().physics().gravity;
  Bodies sources = survey.sample;
  sources.mass = survey.sources;
  plot.curves.push_back(curve_of("all matter", sources, gravity));
  for (std::size_t i = 0; i < sources.size(); ++i)
    sources.mass[i] = sources.type[i] == BodyType::halo ? 0 : sources.mass[i];
  gravity.fields.clear();
  plot.curves.push_back(curve_of("visible matter", sources, gravity));
  Curve& stars = plot.curves.emplace_back(Curve{"stars"});
  for (const Shell& ring : survey.rings) {
    if (ring.axis_distance <= farthest)
      stars.points.emplace_back(ring.axis_distance, shown_speed(std::abs(ring.rotation), units));
  }
  return plot;
}

void add_web(Plots& plots, const WebSurvey& web, const Units& units) {
  const auto with_length = [&](const char* form) {
    return units.length.empty() ? "" : fmt::format(fmt::runtime(form), units.length);
  };
  Plot power{PlotKind::spectrum,
             "Power",
             "The spectrum of the density",
             Axis{titled("Wave number", with_length("per {}")), true},
             Axis{with_length("({})³"), true},
             {{"measured"}}};
  if (!web.linear.empty()) power.curves.push_back({"linear theory"});
  for (std::size_t i = 0; i < web.spectrum.size(); ++i) {
    power.curves[0].points.emplace_back(web.spectrum[i].k, web.spectrum[i].power);
    if (!web.linear.empty() && web.linear[i] > 1e-6 * web.linear[0])
      power.curves[1].points.emplace_back(web.spectrum[i].k, web.linear[i]);
  }
  Plot haloes{PlotKind::haloes,
              "Haloes above a mass",
              "Friends of friends, with 20 members or more of a sample",
              Axis{titled("Mass", units.mass), true},
              Axis{"", true, 1, 10},
              {{}}};
  for (const Halo& halo : web.haloes)
    haloes.curves[0].points.emplace_back(halo.mass, haloes.curves[0].points.size() + 1);
  plots.insert(plots.end(), {power, haloes});
}

}  // namespace

Plots make_plots(const Measures& measures, const Run& run, const Scales& scales) {
  Plots plots;
  if (measures.web) add_web(plots, *measures.web, run.info()->units);
  if (!measures.web && !measures.survey->rings.empty() && !run.simulation().physics().gravity.has_rock())
    plots.push_back(rotation_plot(*measures.survey, run, scales));
  add_histories(plots, *measures.history, run);
  const std::span<const Plot> earlier = measures.plots ? *measures.plots : std::span<const Plot>();
  for (Plot& plot : plots) {
    const auto same = std::ranges::find(earlier, plot.kind, &Plot::kind);
    plot.fit(same != earlier.end() ? &*same : nullptr);
  }
  return plots;
}

}  // namespace virial::app
