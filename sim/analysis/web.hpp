// Measures of the cosmic web, for bodies in a periodic box. They are the same for any number of threads.
#pragma once

#include <optional>

#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/core/cosmos.hpp"

namespace virial {

struct PowerBand {
  double k = 0;  ///< the mean of its waves
  double power = 0;
  std::size_t waves = 0;  ///< opposite ones count as two
};

/// In shells a fundamental wide, up to half of what a grid of this side resolves. Shot noise is left in, as a displaced
/// lattice has none.
std::vector<PowerBand> power_spectrum(const Bodies& bodies, double box, int least_side);

/// The sphere round a halo's densest place whose mean density is 200 times the critical. Zeros if there is none.
struct Overdensity {
  double mass = 0;
  double radius = 0;
  double concentration = 0;  ///< of the NFW profile with its greatest circular speed; NaN among too few bodies
};

/// Of bodies that are whole in space.
Overdensity find_overdensity(const Bodies& bodies, double critical_density);

struct Halo {
  double mass = 0;
  std::size_t members = 0;
  Vec3 centre;
  Vec3 velocity;
  std::size_t central_body = 0;  ///< the member that is nearest to the centre
  Overdensity sphere;
};

/// Friends of friends, at a fifth of the mean spacing (Davis et al. 1985), with 20 members or more. The heaviest is
/// first. With a `cosmos` it finds their spheres too, among their members; without expansion the mean density is the
/// critical.
std::vector<Halo> find_haloes(const Bodies& bodies, double box, const std::optional<Cosmos>& cosmos = {});

}  // namespace virial
