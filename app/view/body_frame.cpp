#include "app/view/body_frame.hpp"

#include <algorithm>
#include <numbers>

namespace virial::app {
namespace {

/// Where the accelerations and the centrifugal force cancel, between two places on the line of a pair that is at 0
/// and 1.
double collinear_point(double second_share, double low, double high) {
  for (int halving = 0; halving < 60; ++halving) {
    const double x = (low + high) / 2;
    const double outward =
        x - second_share - (1 - second_share) / (x * std::abs(x)) - second_share / ((x - 1) * std::abs(x - 1));
    (outward > 0 ? high : low) = x;
  }
  return low;
}

}  // namespace

BodyFrame::BodyFrame(const Look& look, std::span<const Marker> markers, std::span<const Motion> now) {
  if (!look.has_frame() || markers.size() != now.size()) return;
  const auto find = [&](const std::string& text) -> std::optional<std::size_t> {
    const auto found =
        std::ranges::find_if(markers, [&](const Marker& marker) { return calls(text, marker.name, marker.id); });
    return found != markers.end() ? std::optional<std::size_t>(found - markers.begin()) : std::nullopt;
  };
  const std::optional<std::size_t> centre = find(look.centre_on);
  std::optional<std::size_t> first = centre;
  std::optional<std::size_t> second = find(look.turn_with);
  for (std::size_t i = 0; i < markers.size() && second && !centre; ++i) {
    if (i != *second && (!first || markers[i].mass > markers[*first].mass)) first = i;
  }
  if (!first) return;
  first_ = first;
  basis_.origin = now[*first].position;
  if (!second) return;
  const Vec3 gap = now[*second].position - now[*first].position;
  const Vec3 spin = cross(gap, now[*second].velocity - now[*first].velocity);
  if (!std::isnormal(norm(spin))) return;
  second_ = second;
  const double mass = markers[*first].mass + markers[*second].mass;
  const double share = mass > 0 ? markers[*second].mass / mass : 0.5;
  origin_share_ = centre ? 0 : share;
  basis_.z = spin / norm(spin);
  basis_ = basis_for(now[*first].position, now[*second].position);
  // L2 lies beyond the lighter of the two, and L4 leads it.
  const double side = share <= 0.5 ? 1 : -1;
  const double beyond_second = collinear_point(share, 1, 3);
  const double beyond_first = collinear_point(share, -2, 0);
  for (const Vec3& point : {Vec3{collinear_point(share, 0, 1)},
                            {side > 0 ? beyond_second : beyond_first},
                            {side > 0 ? beyond_first : beyond_second},
                            {0.5, side * std::numbers::sqrt3 / 2},
                            {0.5, -side * std::numbers::sqrt3 / 2}})
    lagrange_points_.push_back(now[*first].position + norm(gap) * basis_.turn(point));
}

Basis BodyFrame::basis_for(const Vec3& first, const Vec3& second) const {
  const Vec3 ahead = cross(basis_.z, second - first);
  if (!std::isnormal(norm(ahead))) return {first};
  return {first + origin_share_ * (second - first), cross(ahead, basis_.z) / norm(ahead), ahead / norm(ahead),
          basis_.z};
}

Basis BodyFrame::basis_at(std::span<const Vec3> positions) const {
  if (!first_) return {};
  return second_ ? basis_for(positions[*first_], positions[*second_]) : Basis{positions[*first_]};
}

std::optional<Barycentre> find_primary(const Appearance& appearance, std::span<const Motion> markers, double mass,
                                       const Vec3& position) {
  std::vector<PointMass> candidates(std::min(markers.size(), appearance.markers.size()));
  double marked_mass = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    candidates[i] = {appearance.markers[i].mass, markers[i].position, markers[i].velocity};
    marked_mass += candidates[i].mass;
  }
  return 2 * marked_mass > appearance.total_mass ? virial::find_primary(candidates, mass, position) : std::nullopt;
}

std::vector<Vec3> conic_through(const Vec3& position, const Vec3& velocity, double gm) {
  constexpr int kPieces = 256;
  const Vec3 spin = cross(position, velocity);
  const double parameter = dot(spin, spin) / gm;
  if (!std::isnormal(parameter)) return {};
  const Vec3 laplace = cross(velocity, spin) / gm - position / norm(position);
  const double e = norm(laplace);
  const Vec3 near = e > 1e-9 ? laplace / e : position / norm(position);
  const Vec3 ahead = cross(spin, near) / norm(spin);
  const double farthest = (e < 1 ? 100 : 5) * norm(position);
  const double reach = std::acos(std::clamp((parameter / farthest - 1) / e, -1.0, 1.0));
  std::vector<Vec3> points;
  for (int i = 0; i <= kPieces; ++i) {
    const double angle = reach * std::sin(std::numbers::pi * (static_cast<double>(i) / kPieces - 0.5));
    points.push_back(parameter / (1 + e * std::cos(angle)) * (std::cos(angle) * near + std::sin(angle) * ahead));
  }
  return points;
}

}  // namespace virial::app
