// Measures of the cosmic web, for bodies in a periodic box. They are the same for any number of threads.
#pragma once

#include <vector>

#include "sim/core/bodies.hpp"

namespace virial {

struct PowerBand {
  double k = 0;  ///< the mean of its waves
  double power = 0;
  std::size_t waves = 0;  ///< opposite ones count as two
};

/// In shells a fundamental wide, up to half of what a grid of this side resolves. Shot noise is left in, as a displaced
/// lattice has none.
std::vector<PowerBand> power_spectrum(const Bodies& bodies, double box, int least_side);

struct Halo {
  double mass = 0;
  std::size_t members = 0;
  Vec3 centre;
  Vec3 velocity;
  std::size_t central_body = 0;  ///< the member that is nearest to the centre
};

/// Friends of friends, at a fifth of the mean spacing (Davis et al. 1985), with 20 members or more. The heaviest is
/// first.
std::vector<Halo> find_haloes(const Bodies& bodies, double box);

}  // namespace virial
