// The J2 of oblateness.inl between two bodies on the host, for G M = 1. A round body has no globe here.
#pragma once

#include "sim/core/bodies.hpp"
#include "sim/physics/oblateness.inl"

namespace virial {

inline bool feels_bulge_of(const Globe* globe, double distance2) {
  return globe != nullptr && kernels::feels_bulge(globe->figure.j2, globe->radius * globe->radius, distance2);
}

/// Of a body at this offset from the other, whichever has the bulge: it is odd in the offset, as a point's attraction
/// is.
inline Vec3 attraction_of_bulge(const Globe* globe, const Vec3& offset) {
  if (globe == nullptr) return {};
  double radial = 0;
  double polar = 0;
  kernels::bulge_attraction(globe->figure.j2, globe->radius * globe->radius, dot(offset, offset),
                            dot(offset, globe->figure.pole), &radial, &polar);
  return radial * offset + polar * globe->figure.pole;
}

/// By Euler's theorem, as it falls with the cube of the distance.
inline double potential_of_bulge(const Globe* globe, const Vec3& offset) {
  return dot(attraction_of_bulge(globe, offset), offset) / 3;
}

}  // namespace virial
