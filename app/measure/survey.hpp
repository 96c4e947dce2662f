// What a sample of the bodies says about a running system.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "app/view/appearance.hpp"
#include "sim/analysis/cluster.hpp"
#include "sim/analysis/structure.hpp"
#include "sim/analysis/web.hpp"
#include "sim/integrate/simulation.hpp"

namespace virial::app {

struct Survey {
  static constexpr std::array kMassShares{0.1, 0.5, 0.9};

  /// Costs a pass of the solver if the accelerations are not current.
  Survey(Simulation& simulation, const std::vector<Marker>& markers, const std::stop_token& stop);

  /// Every marked body and some thousands of the rest, each of which has the mass of those that it stands for.
  Bodies sample;
  std::vector<double> sources;  ///< the same masses, but none for the weightless
  Vec3 centre_of_mass;
  std::array<double, kMassShares.size()> lagrangian_radii{};

  /// Of the first component's luminous bodies.
  Centre core;
  Vec3 spin_axis{0, 0, 1};
  std::vector<Shell> rings;

  /// Of a few bodies under relativity: the plus polarisation of their wave along the z axis, times the distance.
  double strain = 0;

  /// Set if the step in use is too large to trust.
  std::optional<double> suggested_dt;
  std::string warning;  ///< the simulation's
};

/// Of a periodic box, from up to 64^3 of its bodies. A halo's central body is numbered among all.
struct WebSurvey {
  WebSurvey(Simulation& simulation, const Description& scene);

  std::vector<PowerBand> spectrum;
  std::vector<double> linear;  ///< for each band, if the scene made its own universe
  std::vector<Halo> haloes;
};

/// One point of the plots.
struct Reading {
  double time = 0;
  double energy_error = 0;
  double virial_ratio = 0;  ///< 2K / |W|, with K about the centre of mass, and with the gas's pressure
  std::array<double, Survey::kMassShares.size()> lagrangian_radii{};
  double star_formation_rate = 0;
  ClusterState cluster;
  double strain = 0;
  double disc_mass = 0;
};

/// Appends, and thins the earlier points so that there are a few hundred at most, or enough for a wave.
std::vector<Reading> with_reading(std::vector<Reading> history, const Reading& reading);

}  // namespace virial::app
