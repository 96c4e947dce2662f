#include "sim/core/reference_frame.hpp"

#include <cmath>

#include "sim/core/shares.hpp"

namespace virial {

double power_of_two_above(double value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  return std::ldexp(1.0, exponent);
}

ReferenceFrame fit_frame(const Bodies& bodies) {
  const Extent extent = global_extent_of(bodies);
  return {.origin = extent.centre(),
          .velocity = global_centre_of_mass_velocity(bodies),
          .length = power_of_two_above(extent.radius(0.5)),
          .mass = power_of_two_above(global_mass(bodies))};
}

}  // namespace virial
