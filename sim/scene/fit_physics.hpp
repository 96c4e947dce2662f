#pragma once

#include <optional>

#include "sim/core/bodies.hpp"
#include "sim/scene/description.hpp"

namespace virial {

/// More tracers than this had best be moved by the device.
inline constexpr std::size_t kMostHostBodies = 1000;

/// In a system of a dominant mass, a few planets and bodies too light to scatter each other: the most that one of the
/// last weighs. Zero in any other system.
double small_body_limit(const Bodies& bodies);

/// The least time in which a body turns a radian about the heaviest, at its pericentre. Among tracers, whose conics are
/// exact, one in a hundred may be faster.
double orbital_time(const Bodies& bodies, double gravity);

/// The shortest time in which a pair with some mass orbits a radian or passes by. It looks at every pair.
double shortest_pair_time(const Bodies& bodies, double gravity);

/// For so many samples of a smooth system with this median radius.
double softening_for(double radius, double count);

/// What is known of bodies besides their numbers.
struct Provenance {
  bool has_samples = false;  ///< a model has drawn them from a smooth system
  bool has_stars = false;    ///< a model has drawn them as single stars
  PhysicalUnits units;
};

/// A method, softening and step that suit the bodies, and go with what is `chosen`. `softening` is their file's. Models
/// make samples of smooth systems, and other bodies are judged by their masses. docs/files.md states the rules.
Physics fit_physics(const Bodies& bodies, double gravity, std::optional<double> softening,
                    const PhysicsChoices& chosen = {}, const Provenance& from = {});

}  // namespace virial
