#pragma once

#include <cstdint>
#include <vector>

#include "sim/core/vec3.hpp"

namespace virial {

struct Field {
  std::vector<Vec3> acceleration;
  std::vector<double> potential;
};

struct Motion {
  Vec3 position;
  Vec3 velocity;
  Vec3 acceleration;  ///< zero unless it was asked for
};

}  // namespace virial
