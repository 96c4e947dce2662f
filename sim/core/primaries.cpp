#include "sim/core/primaries.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/parallel.hpp"
#include "sim/core/shares.hpp"

namespace virial {

void PointMass::join(const PointMass& other) {
  mass += other.mass;
  if (mass == 0) return;
  position += other.mass / mass * (other.position - position);
  velocity += other.mass / mass * (other.velocity - velocity);
}

Barycentre with_companions(std::span<const PointMass> candidates, std::size_t host, double distance) {
  constexpr std::size_t kMostMembers = 8;
  const PointMass& first = candidates[host];
  Barycentre all{first, host};
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const PointMass& other = candidates[i];
    if (i == host || other.mass < kLeastCompanion * first.mass || !(norm(other.position - first.position) < distance))
      continue;
    if (++all.members > kMostMembers) return {first, host};
    all.join(other);
    if (other.mass > candidates[all.heaviest].mass) all.heaviest = i;
  }
  return all;
}

std::optional<Barycentre> find_primary(std::span<const PointMass> candidates, double mass, const Vec3& position) {
  std::optional<std::size_t> host;
  double strongest = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const double distance = norm(candidates[i].position - position);
    const double tide = candidates[i].mass / distance / distance / distance;
    if (candidates[i].mass < mass || !is_finite(tide) || tide <= strongest) continue;
    strongest = tide;
    host = i;
  }
  if (!host) return std::nullopt;
  return with_companions(candidates, *host, norm(position - candidates[*host].position));
}

std::vector<std::uint32_t> possible_primaries(const Bodies& bodies) {
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.mass[i] > 0) own.push_back(i);
  }
  const auto keep_heaviest = [](auto& list, const std::vector<double>& masses) {
    const auto end = list.begin() + std::min<std::ptrdiff_t>(std::ssize(list), 2 * kFewBodies);
    std::ranges::partial_sort(list, end, {}, [&](std::size_t i) { return std::pair(-masses[i], i); });
    list.erase(end, list.end());
    std::ranges::sort(list);
  };
  keep_heaviest(own, bodies.mass);
  const Sample all = gather(bodies, own);
  std::vector<std::uint32_t> places(all.places.size());
  std::iota(places.begin(), places.end(), 0);
  keep_heaviest(places, all.bodies.mass);
  for (std::uint32_t& place : places) place = all.places[place];
  return places;
}

std::vector<OsculatingOrbit> osculating_orbits(const Bodies& bodies, const Bodies& primaries, double gravity) {
  std::vector<PointMass> candidates(primaries.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) candidates[i] = point_mass_of(primaries, i);
  const auto turned = [](double angle) { return std::fmod(angle + 360, 360); };
  std::vector<OsculatingOrbit> orbits(bodies.size());
  parallel_for(bodies.size(), kLightWork / 32, [&](std::size_t i) {
    const std::optional<Barycentre> primary = find_primary(candidates, bodies.mass[i], bodies.position[i]);
    orbits[i].primary = primary ? primaries.id[primary->heaviest] : bodies.id[i];
    orbits[i].numbers.fill(NAN);
    if (!primary) return;
    const Elements found =
        all_elements_from(bodies.position[i] - primary->position, bodies.velocity[i] - primary->velocity,
                          gravity * (primary->mass + bodies.mass[i]), bodies.time);
    orbits[i].numbers = {found.semi_major_axis,
                         found.eccentricity,
                         found.inclination,
                         turned(found.node),
                         turned(found.periapsis),
                         found.eccentricity < 1 ? turned(found.mean_anomaly) : found.mean_anomaly,
                         found.pericentre.value_or(NAN),
                         found.pericentre_time.value_or(NAN)};
  });
  return orbits;
}

std::vector<OsculatingOrbit> osculating_orbits(const Bodies& bodies, double gravity) {
  return osculating_orbits(bodies, gather_places(bodies, possible_primaries(bodies)), gravity);
}

}  // namespace virial
