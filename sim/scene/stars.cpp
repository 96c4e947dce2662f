#include "sim/scene/stars.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/scene/orbits.hpp"

namespace virial {
namespace {

/// The count in a range of mass goes as its power of minus `slope`.
struct PowerLaw {
  double low;
  double high;
  double slope;
  double factor;

  [[nodiscard]] double count() const {
    return factor * (std::pow(high, 1 - slope) - std::pow(low, 1 - slope)) / (1 - slope);
  }
  [[nodiscard]] double mass_at(double fraction) const {
    return std::pow(std::lerp(std::pow(low, 1 - slope), std::pow(high, 1 - slope), fraction), 1 / (1 - slope));
  }
};

/// In solar masses, by Kroupa (2001) or Salpeter (1955).
std::vector<double> draw_masses(const Stars& stars, const Sampling& sampling) {
  std::vector<double> masses(sampling.count, 1);
  if (stars.mass_function == MassFunction::equal) return masses;
  std::vector<PowerLaw> laws{{0, 0.08, 0.3, 25}, {0.08, 0.5, 1.3, 2}, {0.5, HUGE_VAL, 2.3, 1}};
  if (stars.mass_function == MassFunction::salpeter) laws = {{0, HUGE_VAL, 2.35, 1}};
  double total = 0;
  for (PowerLaw& law : laws) {
    law.low = std::clamp(law.low, stars.lightest, stars.heaviest);
    law.high = std::clamp(law.high, stars.lightest, stars.heaviest);
    total += law.count();
  }
  parallel_for(masses.size(), kLightWork, [&](std::size_t i) {
    double left = total * Random(~sampling.seed, i).uniform();
    auto law = laws.begin();
    for (; law + 1 != laws.end() && left >= law->count(); ++law) left -= law->count();
    masses[i] = law->mass_at(law->count() > 0 ? std::min(1.0, left / law->count()) : 0);
  });
  return masses;
}

/// The first stars pair off, at the place of each pair's first.
void make_binaries(Bodies& bodies, std::size_t count, const Sampling& sampling) {
  double kinetic = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i)
    kinetic += bodies.mass[i] * dot(bodies.velocity[i], bodies.velocity[i]) / 2;
  const double temperature = 2 * kinetic / (3 * static_cast<double>(bodies.size()));
  for (std::size_t first = 0; first < 2 * count; first += 2) {
    Random random(sampling.seed + 1, ~first);
    const double mass = bodies.mass[first] + bodies.mass[first + 1];
    const double fraction = bodies.mass[first + 1] / mass;
    const double binding = 3 * temperature * std::pow(100, random.uniform());
    const Elements orbit{sampling.gravity * bodies.mass[first] * bodies.mass[first + 1] / (2 * binding),
                         std::sqrt(random.uniform()),
                         std::acos(random.uniform(-1, 1)) * 180 / std::numbers::pi,
                         random.uniform(0, 360),
                         random.uniform(0, 360),
                         random.uniform(0, 360)};
    const auto [offset, velocity] = state_from(orbit, sampling.gravity * mass);
    bodies.position[first] -= fraction * offset;
    bodies.velocity[first] -= fraction * velocity;
    bodies.position[first + 1] = bodies.position[first] + offset;
    bodies.velocity[first + 1] = bodies.velocity[first] + velocity;
  }
}

}  // namespace

Bodies make_stars(const Stars& stars, std::optional<double> mass, const Sampling& sampling,
                  const std::function<Bodies(double, const Sampling&)>& make_sphere) {
  const std::vector<double> masses = draw_masses(stars, sampling);
  const double drawn = std::accumulate(masses.begin(), masses.end(), 0.0);
  const double total = mass.value_or(sampling.units.solar_mass > 0 ? drawn * sampling.units.solar_mass : 1);
  Sampling whole = sampling;
  whole.ranks = {};
  Bodies bodies = make_sphere(total, whole);
  std::ranges::transform(masses, bodies.mass.begin(), [&](double own) { return own * (total / drawn); });
  make_binaries(bodies, static_cast<std::size_t>(stars.binary_fraction * static_cast<double>(bodies.size()) / 2),
                sampling);
  move_to_rest_frame(bodies);
  return keep_domain(std::move(bodies), sampling.ranks);
}

}  // namespace virial
