#pragma once

#include <array>
#include <optional>

#include "sim/scene/description.hpp"

namespace virial {

/// The few numbers that decide how two models on an orbit meet.
struct Encounter {
  double mass_ratio = 1;  ///< the second's over the first's
  double pericentre = 1;
  double eccentricity = 1;
  std::array<double, 2> inclinations{};

  bool operator==(const Encounter&) const = default;
};

/// Unset unless the scene puts two models on an orbit.
std::optional<Encounter> encounter_of(const Description& scene);

/// A new mass ratio keeps the second model's surface density. Does nothing to a scene without an encounter.
void set_encounter(Description& scene, const Encounter& encounter);

}  // namespace virial
