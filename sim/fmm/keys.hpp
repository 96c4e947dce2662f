// The tree's shape, which follows from the bodies' sorted Morton keys alone.
//
// The keys define a binary radix tree (Karras 2012). It is cut into planes: plane p consists of the largest nodes with
// at most plane_capacity(p) bodies, and plane 0 is the leaves. Each plane covers all bodies in order, a cell's children
// are neighbours in the plane below, and the number of planes depends on the count alone, however clustered they are.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "sim/core/backend.hpp"
#include "sim/core/errors.hpp"
#include "sim/physics/point.hpp"
#include "sim/physics/scalar.hpp"

namespace virial::fmm {

inline constexpr unsigned kLeafBodies = physics::kLeafBodies;
inline constexpr unsigned kFanBits = 3;
inline constexpr unsigned kMostPlanes = physics::kMostPlanes;

constexpr std::uint64_t plane_capacity(unsigned plane) { return std::uint64_t{kLeafBodies} << (kFanBits * plane); }
static_assert(plane_capacity(kMostPlanes - 1) >= kMaxBodies);

/// How many planes must split a node of this many bodies. For all bodies, that is the root's plane.
constexpr unsigned planes_splitting(unsigned bodies) {
  unsigned planes = 0;
  while (bodies > plane_capacity(planes)) ++planes;
  return planes;
}

struct Bounds {
  Vec3 low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vec3 high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  static constexpr Bounds of(const Vec3& point) { return {point, is_finite(point) ? point : Vec3{HUGE_VAL, 0, 0}}; }

  friend constexpr Bounds operator|(const Bounds& a, const Bounds& b) {
    return {{std::min(a.low.x, b.low.x), std::min(a.low.y, b.low.y), std::min(a.low.z, b.low.z)},
            {std::max(a.high.x, b.high.x), std::max(a.high.y, b.high.y), std::max(a.high.z, b.high.z)}};
  }
};

/// The solver's coordinates run from 0 to kSpan. From there down to the softening's floor, 1/r^5 fits float32.
inline constexpr double kSpan = 0x1p20;
inline constexpr double kSofteningFloor = 0x1p-23;

inline Frame frame_around(const Bounds& bounds, const FieldRequest& request) {
  const Vec3 size = bounds.high - bounds.low;
  const double side = std::max({size.x, size.y, size.z, request.softening});
  if (!is_finite(size) || !is_finite(2 * side)) {
    throw Error("the bodies' positions are not finite any more; try a smaller step or more softening");
  }
  return {.origin = bounds.low, .length = power_of_two_above(side) / kSpan, .mass = request.frame.mass};
}

/// A key has 42 bits of each axis, in two words. The fine word is only needed where the coarse one leaves more than a
/// leaf of bodies tied, as when an escaper stretches the bounds a millionfold.
enum class KeyWord : std::uint8_t { coarse, fine };
inline constexpr int kKeyBits = 63;

VIRIAL_ANYWHERE std::uint64_t spread_bits(std::uint64_t bits) {
  bits &= 0x1fffff;
  bits = (bits | bits << 32U) & 0x1f00000000ffff;
  bits = (bits | bits << 16U) & 0x1f0000ff0000ff;
  bits = (bits | bits << 8U) & 0x100f00f00f00f00f;
  bits = (bits | bits << 4U) & 0x10c30c30c30c30c3;
  return (bits | bits << 2U) & 0x1249249249249249;
}

VIRIAL_ANYWHERE std::uint64_t morton_key(const Point<double>& body, const Frame& frame, KeyWord word) {
  const Vec3 grid = 0x1p42 / kSpan * frame.to_local(body.position());
  const auto bits = [word](double value) {
    return spread_bits(static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) >>
                       (word == KeyWord::coarse ? 21U : 0U));
  };
  return bits(grid.x) << 2U | bits(grid.y) << 1U | bits(grid.z);
}

struct SortedKeys {
  const std::uint64_t* coarse;
  const std::uint64_t* fine;  ///< may be null
  unsigned count;

  [[nodiscard]] VIRIAL_ANYWHERE bool overfull_at(unsigned i) const {
    return i + kLeafBodies < count && coarse[i] == coarse[i + kLeafBodies];
  }

  /// How many planes have a cell that starts at body i. All do at 0, and at `count`, which closes each plane.
  [[nodiscard]] VIRIAL_ANYWHERE unsigned planes_starting_at(unsigned i) const {
    if (i == 0 || i == count) return planes_splitting(count) + 1;
    const int prefix = common_prefix(i - 1, i);
    const auto in_node = [&](unsigned body) { return common_prefix(body, i) >= prefix; };

    // The node that splits here holds the bodies that share the prefix. Find its first, then see how far it reaches.
    unsigned planes = 0;
    while (plane_capacity(planes) <= i && in_node(i - plane_capacity(planes))) ++planes;
    unsigned first = i;
    for (auto stride = static_cast<unsigned>(plane_capacity(planes) / 2); stride > 0; stride /= 2) {
      first -= in_node(first - std::min(stride, first)) ? std::min(stride, first) : 0;
    }
    while (plane_capacity(planes) < count - first && in_node(first + plane_capacity(planes))) ++planes;
    return planes;
  }

 private:
  static VIRIAL_ANYWHERE int leading_zeros(std::uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __clzll(static_cast<long long>(bits));
#else
    return std::countl_zero(bits);
#endif
  }

  /// Equal keys go on with the bits of their place, so that coincident bodies form a balanced tree.
  [[nodiscard]] VIRIAL_ANYWHERE int common_prefix(unsigned a, unsigned b) const {
    if (coarse[a] != coarse[b]) return leading_zeros(coarse[a] ^ coarse[b]);
    if (fine != nullptr && fine[a] != fine[b]) return 64 + leading_zeros(fine[a] ^ fine[b]);
    return 128 + leading_zeros(a ^ b);
  }
};

}  // namespace virial::fmm
