// Places in a periodic cube that starts at the origin.
#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

inline Vec3 nearest_image(Vec3 offset, double box) {
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] -= std::abs(offset[axis]) > box / 2 ? box * std::round(offset[axis] / box) : 0;
  return offset;
}

inline Vec3 wrapped(Vec3 place, double box) {
  for (int axis = 0; axis < 3; ++axis) {
    if (place[axis] > box || place[axis] < 0) place[axis] = std::fmod(place[axis], box) + (place[axis] < 0 ? box : 0);
  }
  return place;
}

bool are_in_box(const Bodies& bodies, double box);
void wrap_into_box(Bodies& bodies, double box);

/// Moves each body to its image that is nearest to `centre`.
void gather_round(Bodies& bodies, const Vec3& centre, double box);
/// Where they crowd, as the mean of their places round each axis's circle.
Vec3 circular_mean(const Bodies& bodies, double box);

}  // namespace virial
