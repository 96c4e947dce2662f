#pragma once

#include <algorithm>
#include <span>

#include "sim/integrate/bulge.hpp"
#include "sim/integrate/extrapolated_body.hpp"
#include "sim/modules/relativity/relativity.hpp"

namespace virial::extrapolation {

/// What acts between two bodies beyond Newton's attraction of points: relativity and J2.
class PairCorrections {
 public:
  PairCorrections(double gravity, double per_light_speed, bool with_bulges)
      : gravity_(gravity), per_light_speed_(per_light_speed), with_bulges_(with_bulges) {}

  /// Relativity is left out where the attraction is a small part of either body's acceleration. It would there be no
  /// larger than the terms of three bodies, which a sum over pairs lacks anyway.
  void choose(std::span<const Member> members, std::size_t sources) {
    constexpr double kLeastPart = 0.01;
    pairs_.clear();
    if (per_light_speed_ == 0 && std::ranges::none_of(members, &Member::oblate)) return;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < std::min(i, sources); ++j) {
        const Member& body = members[i];
        const Member& source = members[j];
        const Vec3 offset = offset_between(source, body);
        const double distance2 = dot(offset, offset);
        const double least = kLeastPart * distance2 / gravity_;
        const bool has_bulge =
            with_bulges_ && (feels_bulge_of(source.oblate, distance2) || feels_bulge_of(body.oblate, distance2));
        const bool matters =
            per_light_speed_ > 0 && (source.mass > least * body.magnitudes || body.mass > least * source.magnitudes);
        if (const double mass = source.mass + body.mass; mass > 0 && (matters || has_bulge))
          pairs_.push_back({i, j, {gravity_, per_light_speed_, source.mass, body.mass}, source.mass / mass, has_bulge});
      }
    }
  }

  [[nodiscard]] bool empty() const { return pairs_.empty(); }

  /// Where each member's velocity has gained `gain(i)`. They last until the next call.
  std::span<const Vec3> accelerations(std::span<const Member> members, const auto& gain) {
    accelerations_.assign(members.size(), Vec3());
    for (const auto& [i, j, relativity, fraction, has_bulge] : pairs_) {
      const Vec3 offset = offset_between(members[j], members[i]);
      Vec3 relative = relativity.acceleration(offset, members[i].velocity - members[j].velocity + (gain(i) - gain(j)));
      for (const Globe* globe : {members[i].oblate, members[j].oblate}) {
        if (has_bulge) relative += relativity.gm * attraction_of_bulge(globe, offset);
      }
      accelerations_[i] += fraction * relative;
      accelerations_[j] -= (1 - fraction) * relative;
    }
    return accelerations_;
  }

 private:
  struct Pair {
    std::size_t body = 0;
    std::size_t source = 0;
    PostNewtonian relativity;
    double fraction = 0;  // the source's, of their mass
    bool has_bulge = false;
  };

  double gravity_;
  double per_light_speed_;
  bool with_bulges_;
  std::vector<Pair> pairs_;
  std::vector<Vec3> accelerations_;
};

}  // namespace virial::extrapolation
