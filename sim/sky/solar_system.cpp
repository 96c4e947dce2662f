#include "sim/sky/solar_system.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/core/axes.hpp"
#include "sim/core/calendar.hpp"
#include "sim/core/spelling.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/sky/stored_state.hpp"

namespace virial {
namespace {

/// With the forces of a run, so that one which starts earlier passes through the same states.
void advance(Bodies& bodies, double days) {
  static const Physics kPhysics{.gravity = {.constant = kSolarGravity, .physical_units = solar_units().physical()},
                                .relativity = true};
  if (days != 0) advance_adaptively(bodies, kPhysics, days, {});
}

long node_before(double days) { return std::lround(std::floor(days / Ephemeris::kSpacing)); }

}  // namespace

std::optional<std::size_t> find_in_ephemeris(std::string_view name) {
  const auto* found = std::ranges::find_if(kEphemerisNames, [&](std::string_view known) {
    return known.size() == name.size() && plain_spelling(known) == plain_spelling(name);
  });
  return found != kEphemerisNames.end() ? std::optional<std::size_t>(found - kEphemerisNames.begin()) : std::nullopt;
}

Vec3 to_ecliptic(const Vec3& equatorial) { return Axes(-84381.448 / 3600, 0)(equatorial); }

void require_in_ephemeris(double date) {
  if (!(date >= kFirstDate && date <= kLastDate))
    throw UsageError(fmt::format("the planets are known from 1800 to 2200, and not on {}", format_date(date, 1)));
}

Bodies solar_system_at(double date) { return Ephemeris(date, date).at(date); }

Ephemeris::Ephemeris(double first, double last) : constants_(stored_solar_system()) {
  require_in_ephemeris(first);
  require_in_ephemeris(last);
  first_ = node_before(first - kJ2000);
  const long end = node_before(last - kJ2000) + 1;
  nodes_.resize(end - first_ + 1);
  for (const long direction : {1, -1}) {
    Bodies bodies = constants_;
    for (long node = 0; direction > 0 ? node <= end : node >= first_; node += direction) {
      if (node >= first_ && node <= end) {
        std::ranges::copy(bodies.position, nodes_[node - first_].position.begin());
        std::ranges::copy(bodies.velocity, nodes_[node - first_].velocity.begin());
      }
      advance(bodies, static_cast<double>(direction) * kSpacing);
    }
  }
}

Bodies Ephemeris::at(double date) const {
  const long node = node_before(date - kJ2000);
  Bodies bodies = constants_;
  std::ranges::copy(nodes_.at(node - first_).position, bodies.position.begin());
  std::ranges::copy(nodes_.at(node - first_).velocity, bodies.velocity.begin());
  advance(bodies, date - kJ2000 - kSpacing * static_cast<double>(node));
  return bodies;
}

Ephemeris::Node Ephemeris::interpolated(double days) const {
  const long node = node_before(days);
  const double share = days / kSpacing - static_cast<double>(node);
  const Node& from = nodes_.at(node - first_);
  if (share == 0) return from;
  const Node& to = nodes_.at(node - first_ + 1);
  const double rest = 1 - share;
  Node between;
  for (std::size_t i = 0; i < between.position.size(); ++i) {
    const Vec3 move = to.position[i] - from.position[i];
    between.position[i] = from.position[i] + share * share * (1 + 2 * rest) * move +
                          kSpacing * share * rest * (rest * from.velocity[i] - share * to.velocity[i]);
    between.velocity[i] = 6 * share * rest / kSpacing * move + rest * (1 - 3 * share) * from.velocity[i] +
                          share * (1 - 3 * rest) * to.velocity[i];
  }
  return between;
}

}  // namespace virial
