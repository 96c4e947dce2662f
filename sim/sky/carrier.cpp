#include "sim/sky/carrier.hpp"

#include <algorithm>

#include "sim/core/calendar.hpp"
#include "sim/core/elements.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"

namespace virial {
namespace {

using kernels::Phase;
using kernels::Vector;

double in_ephemeris(double date) { return std::clamp(date, kFirstDate, kLastDate); }

void follow_conic(Vec3& position, Vec3& velocity, double days) {
  if (days != 0)
    std::tie(position, velocity) =
        state_from(all_elements_from(position, velocity, kSolarGravity, 0), kSolarGravity, days);
}

}  // namespace

Carrier::Carrier(double first, double last)
    : ephemeris_(in_ephemeris(first), in_ephemeris(last)),
      first_node_(Ephemeris::kSpacing * std::floor((in_ephemeris(first) - kJ2000) / Ephemeris::kSpacing)) {
  nodes_.resize(1 + static_cast<std::size_t>((in_ephemeris(last) - kJ2000 - first_node_) / Ephemeris::kSpacing));
  for (std::size_t i = 0; i < nodes_.size(); ++i)
    nodes_[i] = planets_at(first_node_ + Ephemeris::kSpacing * static_cast<double>(i));
  for (const auto& [body, globe] : ephemeris_.constants().globes) oblateness_.at(body) = oblateness_of(globe);
}

Carrier::Planets Carrier::planets_at(double days) const {
  const Ephemeris::Node now = ephemeris_.interpolated(days);
  Planets planets{};
  for (std::size_t i = 1; i < now.position.size(); ++i) {
    planets.phases[i] = {to_kernel(now.position[i] - now.position[kSun]),
                         to_kernel(now.velocity[i] - now.velocity[kSun])};
    planets.recoil =
        add_attraction(planets.recoil, planets.phases[i].position, -kSolarGravity * ephemeris_.constants().mass[i], 0);
  }
  return planets;
}

Carrier::Perturbation Carrier::perturbation(const Phase& body, double days) const {
  const double node = (days - first_node_) / Ephemeris::kSpacing;
  const auto whole = static_cast<std::size_t>(node);
  return static_cast<double>(whole) == node ? perturbation(body, nodes_.at(whole))
                                            : perturbation(body, planets_at(days));
}

Carrier::Perturbation Carrier::perturbation(const Phase& body, const Planets& planets) const {
  constexpr double kLongestStep = 16;    // days; the Sun's recoil from Mercury sets it
  constexpr double kMostPassing = 0.3;   // of the distance from a body, in a step
  constexpr double kMostTurning = 0.01;  // radians about a planet
  Perturbation sum{
      add_relativity(planets.recoil, plus({}, -1, body.position), body.velocity, kSolarGravity, per_light_speed_)};
  double passing2 = dot_of(body.velocity, body.velocity) / dot_of(body.position, body.position);
  double turning2 = 0;
  for (std::size_t i = 1; i < planets.phases.size(); ++i) {
    const double gm = kSolarGravity * ephemeris_.constants().mass[i];
    const Vector offset = plus(planets.phases[i].position, -1, body.position);
    const Vector speed = plus(planets.phases[i].velocity, -1, body.velocity);
    const double inverse2 = 1 / dot_of(offset, offset);
    const double tide = gm * inverse2 * std::sqrt(inverse2);
    sum.acceleration = add_bulge(plus(sum.acceleration, tide, offset), offset, gm, oblateness_[i]);
    passing2 = std::max(passing2, dot_of(speed, speed) * inverse2);
    turning2 = std::max(turning2, tide);
  }
  sum.rate2 = std::max({1 / (kLongestStep * kLongestStep), passing2 / (kMostPassing * kMostPassing),
                        turning2 / (kMostTurning * kMostTurning)});
  return sum;
}

// Steps end on multiples of a power of two, where most need no interpolation.
bool Carrier::take_steps(Phase& body, double days, double end) const {
  constexpr int kMostSteps = 10'000'000;
  const double direction = end > days ? 1 : -1;
  Perturbation kick = perturbation(body, days);
  for (int steps = 0; days != end; ++steps) {
    if (steps == kMostSteps || !(kick.rate2 < 1e16)) return false;
    const double longest = std::ldexp(1.0, std::ilogb(1 / std::sqrt(kick.rate2)));
    const double next = direction * std::min(direction * end, longest * (std::floor(direction * days / longest) + 1));
    const double h = next - days;
    body.velocity = plus(body.velocity, h / 6, kick.acceleration);
    if (!drift_on_conic(&body, kSolarGravity, h / 2)) return false;
    body.velocity = plus(body.velocity, 2 * h / 3, perturbation(body, days + h / 2).acceleration);
    if (!drift_on_conic(&body, kSolarGravity, h / 2)) return false;
    kick = perturbation(body, next);
    body.velocity = plus(body.velocity, h / 6, kick.acceleration);
    days = next;
  }
  return true;
}

bool Carrier::carry(Vec3& position, Vec3& velocity, double from, double to) const {
  if (from == to) return true;
  follow_conic(position, velocity, in_ephemeris(from) - from);
  Phase body{to_kernel(position), to_kernel(velocity)};
  if (!take_steps(body, in_ephemeris(from) - kJ2000, in_ephemeris(to) - kJ2000)) return false;
  position = to_host(body.position);
  velocity = to_host(body.velocity);
  follow_conic(position, velocity, to - in_ephemeris(to));
  return is_finite(position) && is_finite(velocity);
}

}  // namespace virial
