#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

/// Gives each body its fraction of the mass, or an equal one where all are massless.
inline auto weights_of(const Bodies& bodies) {
  return [&bodies, total = global_mass(bodies)](std::size_t i) {
    return total > 0 ? bodies.mass[i] / total : 1 / static_cast<double>(bodies.size());
  };
}

struct Centre {
  Vec3 position;
  Vec3 velocity;
};

/// The densest place, by a shrinking sphere (Power et al. 2003). Its edge is soft, so that it moves smoothly with the
/// bodies. A few bodies give their centre of mass.
Centre find_centre(const Bodies& bodies);

}  // namespace virial
