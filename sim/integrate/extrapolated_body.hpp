#pragma once

#include <vector>

#include "sim/core/bodies.hpp"

namespace virial::extrapolation {

/// One of the bodies that share their substeps.
struct Member {
  std::size_t body = 0;
  double mass = 0;
  double radius = 0;
  double softening2 = 0;
  Vec3 position;
  Vec3 velocity;
  const Globe* oblate = nullptr;
  Vec3 remainder;  // what rounding took from the position, which matters in a close encounter
  Vec3 moved;      // since the substep's start
  Vec3 acceleration;
  Vec3 first_acceleration;
  double work = 0;
  double magnitudes = 0;               // of the acceleration's terms
  std::vector<std::size_t> swallowed;  // the bodies that have merged with it
};

inline Vec3 offset_between(const Member& from, const Member& to) {
  return (to.position - from.position) + ((to.remainder - from.remainder) + (to.moved - from.moved));
}

}  // namespace virial::extrapolation
