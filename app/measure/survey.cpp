#include "app/measure/survey.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/numbers.hpp"
#include "sim/core/random.hpp"
#include "sim/core/shares.hpp"
#include "sim/scene/fit_physics.hpp"
#include "sim/scene/periodic.hpp"

namespace virial::app {
namespace {

/// The first component's bodies, without dark matter if there is anything else.
Bodies first_galaxy(const Bodies& sample) {
  std::vector<std::size_t> members = members_of({.origin = 0}, sample);
  std::erase_if(members, [&](std::size_t i) { return sample.type[i] == BodyType::halo; });
  return members.empty() || sample.size() <= kFewBodies ? sample : select(sample, members);
}

/// docs/physics.md states the rule.
std::optional<double> suggest_dt(const Simulation& simulation, const Bodies& sample, const std::vector<Motion>& motion,
                                 const std::vector<Marker>& markers) {
  const Physics& physics = simulation.physics();
  if (physics.integrator == Integrator::adaptive || physics.integrator == Integrator::block ||
      physics.integrator == Integrator::hybrid || physics.gravity.expands())
    return std::nullopt;
  double limit = 0;
  if (physics.integrator == Integrator::wisdom_holman) {
    limit = orbital_time(sample, physics.gravity.constant);
  } else if (simulation.size() <= kFewBodies) {
    limit = shortest_pair_time(sample, physics.gravity.constant) / 4;
  } else {
    std::vector<double> accelerations(motion.size());
    std::ranges::transform(motion, accelerations.begin(), [](const Motion& body) { return norm(body.acceleration); });
    std::ranges::sort(accelerations);
    const double spacing = Extent(sample.position).radius(0.5) / std::cbrt(static_cast<double>(simulation.size()));
    const double length = std::max(physics.gravity.softening, 0.05 * spacing);
    // The few bodies that a black hole holds close escape the percentile, and yet ruin the energy.
    double acceleration = accelerations[accelerations.size() * 99 / 100];
    for (const Marker& marker : markers)
      acceleration = std::max(acceleration, physics.gravity.constant * marker.mass / (length * length));
    limit = std::sqrt(length / acceleration);
  }
  if (!(std::abs(physics.dt) > limit) || !std::isnormal(limit)) return std::nullopt;
  return std::copysign(round_down(limit / 3), physics.dt);
}

}  // namespace

Survey::Survey(Simulation& simulation, const std::vector<Marker>& markers, const std::stop_token& stop) {
  constexpr std::size_t kSampled = 8000;
  const Bodies& constants = *simulation.constants();
  const std::size_t stride = (simulation.size() / kSampled) | 1U;  // odd, for a galaxy's bodies come in mirrored pairs
  std::vector<std::uint32_t> chosen;
  chosen.reserve(markers.size() + simulation.size() / stride + 1);
  for (const Marker& marker : markers) chosen.push_back(marker.body);
  for (std::size_t body = 0; body < simulation.size(); body += stride) {
    if (!std::ranges::binary_search(markers, body, {}, &Marker::body)) chosen.push_back(body);
  }

  const std::vector<Motion> motion = simulation.accelerated_motion_of(chosen, stop);
  sample = gather_places(constants, chosen);
  sample.time = simulation.time();
  sources = &simulation.sources() == &constants ? sample.mass : gather_places(simulation.sources(), chosen).mass;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    sample.mass[i] *= static_cast<double>(i < markers.size() ? 1 : stride);
    if (sources[i] > 0) sources[i] = sample.mass[i];
    sample.position[i] = motion[i].position;
    sample.velocity[i] = motion[i].velocity;
  }
  centre_of_mass = virial::global_centre_of_mass(sample);
  const Bodies galaxy = first_galaxy(sample);
  core = find_centre(galaxy);
  const bool is_alone = global_last_origin(sample) == 0;
  std::ranges::copy(virial::lagrangian_radii(sample, is_alone ? core.position : centre_of_mass, kMassShares),
                    lagrangian_radii.begin());
  spin_axis = virial::spin_axis(galaxy, core);
  constexpr std::size_t kRings = 14;
  if (galaxy.size() >= 8 * kRings)
    rings = radial_profile(galaxy, core, spin_axis, even_edges(galaxy, core.position, kRings));
  const double per_light_speed = simulation.size() <= kFewBodies ? simulation.physics().per_light_speed() : 0;
  for (std::size_t i = 0; i < chosen.size() && per_light_speed > 0; ++i) {
    // By the quadrupole formula.
    const Vec3 place = motion[i].position - centre_of_mass;
    const auto& [position, velocity, acceleration] = motion[i];
    strain += 2 * simulation.physics().gravity.constant * std::pow(per_light_speed, 4) * sources[i] *
              (velocity.x * velocity.x - velocity.y * velocity.y + place.x * acceleration.x - place.y * acceleration.y);
  }
  suggested_dt = suggest_dt(simulation, sample, motion, markers);
  if (const std::vector<std::string> all = simulation.warnings(); !all.empty()) warning = all.front();
}

WebSurvey::WebSurvey(Simulation& simulation, const Description& scene) {
  constexpr std::size_t kSide = 64;
  const std::size_t count = simulation.size();
  const auto side = static_cast<std::size_t>(cube_side(count));
  // A coarser lattice has no shot noise, which would drown the early perturbations.
  std::size_t stride = (side + kSide - 1) / kSide;
  while (side % stride != 0) ++stride;
  const bool is_lattice = scene.is_universe() && side * side * side == count && (stride == 1 || side / stride >= 16);
  std::vector<std::uint32_t> chosen;
  const double share = is_lattice ? 1 : std::min(1.0, kSide * kSide * kSide / static_cast<double>(count));
  for (std::size_t i = 0; i < count; i += is_lattice ? stride : 1) {
    if (is_lattice ? i / side % stride == 0 && i / side / side % stride == 0 : Random(i).uniform() < share)
      chosen.push_back(i);
  }
  const std::vector<Motion> motion = simulation.motion_of(chosen);
  Bodies sample;
  for (std::size_t i = 0; i < chosen.size(); ++i)
    sample.add(
        simulation.constants()->mass[chosen[i]] * static_cast<double>(count) / static_cast<double>(chosen.size()),
        motion[i].position, motion[i].velocity);

  const double box = simulation.physics().gravity.box;
  spectrum = power_spectrum(sample, box, std::max(16, cube_side(sample.size())));
  const auto theory = linear_power(scene, simulation.time());
  for (PowerBand& band : spectrum) {
    band.power -= (1 - share) * std::pow(box, 3) / static_cast<double>(chosen.size());
    if (theory) linear.push_back(theory(band.k));
  }
  haloes = find_haloes(sample, box);
  for (Halo& halo : haloes) halo.central_body = chosen[halo.central_body];
}

std::vector<Reading> with_reading(std::vector<Reading> history, const Reading& reading) {
  if (history.size() >= (reading.strain != 0 ? 2000U : 400U)) {
    const auto gap = [&](std::size_t i) {
      return std::abs(history[i + 1].time - history[i].time) + std::abs(history[i].time - history[i - 1].time);
    };
    std::size_t crowded = 1;
    for (std::size_t i = 2; i + 1 < history.size(); ++i) crowded = gap(i) < gap(crowded) ? i : crowded;
    history.erase(history.begin() + static_cast<std::ptrdiff_t>(crowded));
  }
  history.push_back(reading);
  return history;
}

}  // namespace virial::app
