// Making and sampling systems that several ranks may share. All of it works for a process that is alone, too, and gives
// the same result for any number of ranks.
#pragma once

#include "sim/core/bodies.hpp"
#include "sim/core/extent.hpp"

namespace virial {

/// This rank's stretch of a new system, as Bodies::resize() makes it.
Bodies start_domain(std::size_t whole, const Ranks& ranks, const Stretch& stretch);
inline Bodies start_domain(std::size_t whole, const Ranks& ranks) {
  return start_domain(whole, ranks, ranks.own_stretch(whole));
}
/// Of a system that every rank holds whole.
Bodies keep_domain(Bodies whole, const Ranks& ranks);

/// Gives each domain the softenings and lineages that any has. Domains carry no gas.
void level_domains(Bodies& bodies);

/// What goes with a body from rank to rank, besides its mass and motion.
struct Identity {
  std::uint64_t id = 0;
  double softening = kNoSoftening;
  std::uint32_t place = 0;
  Lineage lineage;
  BodyType type = BodyType::star;
  std::uint8_t has_lineage = 0;
};

Identity identity_of(const Bodies& bodies, std::size_t body);
/// Of bodies that have their masses and `domain.has_softenings`.
void give_identities(Bodies& bodies, std::span<const Identity> identities);

/// Some of a system's bodies, in their order, which every rank holds.
struct Sample {
  Bodies bodies;
  std::vector<std::uint32_t> places;
};

/// Each rank chooses among its own. Bodies without positions are at rest at the origin.
Sample gather(const Bodies& bodies, std::span<const std::size_t> chosen);
/// The first rank gets the whole system, and the others no bodies.
Bodies gather_on_first(Bodies bodies);

template <class Test>
Sample gather_where(const Bodies& bodies, const Test& is_chosen) {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (is_chosen(i)) chosen.push_back(i);
  }
  return gather(bodies, chosen);
}

template <class Test>
std::size_t global_count_where(const Bodies& bodies, const Test& counts) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) count += counts(i) ? 1 : 0;
  return bodies.ranks().all_reduce(count);
}

template <class Test>
double global_mass_where(const Bodies& bodies, const Test& counts) {
  double mass = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) mass += counts(i) ? bodies.mass[i] : 0;
  return bodies.ranks().all_reduce(mass);
}

/// Whether a body of this mass stands out from them, as a black hole does from stars.
inline bool outweighs(double mass, const Bodies& bodies) {
  return mass * static_cast<double>(global_count_massive(bodies)) > 8 * global_mass(bodies);
}

/// About `wanted` of those that pass the test, or all if they are fewer.
template <class Test>
Sample gather_some(const Bodies& bodies, std::size_t wanted, const Test& passes) {
  const std::size_t stride = (global_count_where(bodies, passes) / wanted) | 1U;  // a galaxy's come in mirrored pairs
  return gather_where(bodies, [&](std::size_t i) { return passes(i) && bodies.place_of(i) % stride == 0; });
}

/// In the order of `places`.
Bodies gather_places(const Bodies& bodies, std::span<const std::uint32_t> places);

/// So many, or all, spread evenly over the list.
Sample gather_evenly(const Bodies& bodies, std::size_t count);

/// The first with the greatest mass, as a system of one, or of none.
Bodies gather_heaviest(const Bodies& bodies);

inline Extent global_extent_of(const Bodies& bodies) {
  return Extent(gather_evenly(bodies, Extent::kMostSamples).bodies.position);
}

}  // namespace virial
