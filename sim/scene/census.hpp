// What kind of system some bodies are, for the defaults of docs/files.md.
#pragma once

#include "sim/core/bodies.hpp"
#include "sim/core/extent.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

bool is_far_outside(const Vec3& place, const Extent& extent);

/// The bodies that each have over 1 / `most` of the mass.
Bodies gather_heavy(const Bodies& bodies, double most);

/// The places of at most so many.
std::vector<std::size_t> heaviest_first(const Bodies& bodies, std::size_t most);

/// The fraction of the mass that a few stars hold. One that is far outside only passes by, or holds a cluster on its
/// orbit. It counts only if its tide is too strong for the others to be a cluster.
double fraction_in_few_stars(const Bodies& bodies);
inline bool is_planetary(const Bodies& bodies) { return fraction_in_few_stars(bodies) > 0.75; }

/// Whether the bodies are round the heaviest, and no other has over 2% of its mass.
bool has_one_sun(const Bodies& bodies);

/// By their masses, and as nothing says otherwise.
bool are_single_stars(const Bodies& bodies, double solar_mass);

/// Of the orbit of two bodies about each other. Infinite if they are not bound, or are in one place.
double semi_major_axis(const Bodies& bodies, std::size_t first, std::size_t second, double gravity);

/// Among the 256 heaviest.
double least_semi_major_axis(const Bodies& bodies, double gravity);

/// Whether one body in a hundred orbits another, far closer than chance brings samples of a smooth system.
bool has_binaries(const Bodies& bodies, double gravity);

/// 2K / |W| for G = 1, from a sample. It is not a number without two masses.
double virial_ratio_of(const Bodies& bodies);

/// Whether a body of this mass would be so much heavier than those of a softened system, that the shared step could not
/// follow them past it.
bool is_too_heavy(double mass, const Bodies& bodies, const Physics& physics);

}  // namespace virial
