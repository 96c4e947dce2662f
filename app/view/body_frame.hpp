// Coordinates that go with a body or turn with a pair, and the orbits of marked bodies.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "app/view/appearance.hpp"
#include "sim/core/field.hpp"
#include "sim/core/primaries.hpp"

namespace virial::app {

/// Rigid coordinates within the source's.
struct Basis {
  Vec3 origin;
  Vec3 x{1, 0, 0};
  Vec3 y{0, 1, 0};
  Vec3 z{0, 0, 1};

  [[nodiscard]] Vec3 turn(const Vec3& v) const { return v.x * x + v.y * y + v.z * z; }
  [[nodiscard]] Vec3 place(const Vec3& local) const { return origin + turn(local); }
  [[nodiscard]] Vec3 local(const Vec3& point) const {
    return {dot(point - origin, x), dot(point - origin, y), dot(point - origin, z)};
  }
};

/// The one that a look asks for. It is the source's own if the look names no marked body.
class BodyFrame {
 public:
  BodyFrame(const Look& look, std::span<const Marker> markers, std::span<const Motion> now);

  [[nodiscard]] bool moves() const { return first_.has_value(); }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  /// When the markers were at these places, with the plane of the pair as it is now.
  [[nodiscard]] Basis basis_at(std::span<const Vec3> positions) const;
  /// L1 to L5 in the source's coordinates, as for a circular orbit at the present distance. Empty without a pair.
  [[nodiscard]] const std::vector<Vec3>& lagrange_points() const { return lagrange_points_; }

 private:
  [[nodiscard]] Basis basis_for(const Vec3& first, const Vec3& second) const;

  std::optional<std::size_t> first_;
  std::optional<std::size_t> second_;
  double origin_share_ = 0;  // of the way from the first to the second
  Basis basis_;
  std::vector<Vec3> lagrange_points_;
};

/// Among the markers. Unset among bodies that outweigh them.
std::optional<Barycentre> find_primary(const Appearance& appearance, std::span<const Motion> markers, double mass,
                                       const Vec3& position);

/// Along the conic that a body is on, relative to its primary. An open one ends at a few times the present distance.
std::vector<Vec3> conic_through(const Vec3& position, const Vec3& velocity, double gm);

}  // namespace virial::app
