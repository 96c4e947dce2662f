#include "sim/integrate/extrapolation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/reference.hpp"
#include "sim/integrate/pair_corrections.hpp"
#include "sim/modules/fields/field_values.hpp"
#include "sim/modules/relativity/relativity.hpp"
#include "sim/physics/physics.inl"

namespace virial {
namespace {

using extrapolation::Member;

constexpr int kMostColumns = 8;
constexpr double kMostMiss = 2e-13;      // of the impulse that a body gets in a substep
constexpr double kMostNearMiss = 1e-10;  // a changeover has few derivatives

/// What gravity adds to free flight. Keeping it apart from the state keeps its digits.
struct Deflection {
  Vec3 position;
  Vec3 velocity;
  double work = 0;  // of the corrections, for a unit of mass
};

/// Bodies that share their substeps. Those with a mass or a radius, the sources, come first.
class Extrapolator {
 public:
  Extrapolator(const Physics& physics, const FieldSampler& fields, const NearPart& part)
      : gravity_(physics.gravity.constant),
        per_light_speed_(physics.per_light_speed()),
        fields_(fields),
        part_(part),
        pairs_(gravity_, per_light_speed_, part.changeover == 0) {}

  std::vector<Member> members;
  std::size_t sources = 0;
  std::uint64_t evaluations = 0;

  void advance(double time, double dt, const std::stop_token& stop) {
    constexpr double kLeastShare = 0x1p-48;
    constexpr int kMostCusps = 1000;
    const bool has_solids =
        per_light_speed_ > 0 || std::ranges::any_of(members, [](const Member& member) { return member.radius > 0; });
    time_ = time;
    table_.resize(kMostColumns * members.size());
    // Shares of dt are sums of powers of two, so they add up to 1 exactly.
    double share = 1;
    int cusps = 0;
    for (double done = 0; done < 1;) {
      throw_if_stopped(stop);
      const double most = std::min(1 - done, has_solids ? time_to_look_again() / std::abs(dt) : 1);
      while (share > most && share > kLeastShare) share /= 2;
      const int columns = extrapolate(share * dt);
      if (columns == 0 && share > kLeastShare) {
        share /= 2;
        continue;
      }
      // A field's cusp has no series, but unlike a point mass it barely deflects what passes through it.
      if (columns == 0 && !(is_barely_deflected() && ++cusps < kMostCusps)) {
        throw Error(
            fmt::format("bodies collide near time {:g}, where the force is not finite; add some softening, "
                        "or give them a size and use merging",
                        time_));
      }
      apply(share * dt);
      if (has_solids) merge_contacts(share * dt);
      done += share;
      if (columns < kMostColumns - 1) share *= 2;
    }
  }

 private:
  /// Neville's table has the most extrapolated column first.
  std::span<Deflection> column(int k) { return std::span(table_).subspan(k * members.size(), members.size()); }

  /// Returns the columns that the substep needed to converge, or 0 if it did not.
  int extrapolate(double h) {
    accelerate(0);
    for (Member& member : members) member.first_acceleration = member.acceleration;
    pairs_.choose(members, sources);
    int needed = 0;
    for (int n = 1; n <= kMostColumns && needed == 0; ++n) {
      leapfrog(h, n, column(n - 1));
      for (int k = n - 1; k-- > 0;) {
        const double weight = (k + 1.0) * (k + 1) / (n * n - (k + 1) * (k + 1));
        const std::span<Deflection> own = column(k);
        const std::span<const Deflection> finer = column(k + 1);
        for (std::size_t i = 0; i < own.size(); ++i) {
          own[i] = {finer[i].position + weight * (finer[i].position - own[i].position),
                    finer[i].velocity + weight * (finer[i].velocity - own[i].velocity),
                    finer[i].work + weight * (finer[i].work - own[i].work)};
        }
      }
      if (n >= 3 && has_converged(h)) needed = n;
    }
    for (Member& member : members) member.moved = {};
    return needed;
  }

  /// Adds the acceleration of `source` to `target`, and that of `target` to `source` if the pair is met only once.
  template <bool IsMutual>
  void attract(Member& target, Member& source) const {
    const Vec3 offset = offset_between(target, source);
    const double distance2 =
        kernels::softened_distance2(offset.x, offset.y, offset.z, (target.softening2 + source.softening2) / 2);
    if (distance2 == 0) return;
    const double magnitude = gravity_ / distance2;
    double scale = magnitude / std::sqrt(distance2);
    if (part_.changeover > 0 && part_.partners[target.body] != source.body)
      scale -= gravity_ * kernels::far_inverse_cube(scale / gravity_, distance2, 1 / part_.changeover, 1.0);
    Vec3 acceleration = scale * offset;
    // A near part has the same share of a bulge's force as of the point's, and its caller counts the work.
    if (part_.changeover > 0 && (target.oblate != nullptr || source.oblate != nullptr))
      acceleration -= scale * distance2 * std::sqrt(distance2) *
                      (attraction_of_bulge(target.oblate, offset) + attraction_of_bulge(source.oblate, offset));
    target.acceleration += source.mass * acceleration;
    target.magnitudes += source.mass * magnitude;
    if constexpr (IsMutual) {
      source.acceleration -= target.mass * acceleration;
      source.magnitudes += target.mass * magnitude;
    }
  }

  void accelerate(double elapsed) {
    evaluations += members.size();
    for (Member& member : members) {
      const FieldValue fixed = fields_.at(member.position, member.remainder + member.moved, time_ + elapsed);
      member.acceleration = fixed.acceleration;
      member.magnitudes = fixed.magnitudes;
    }
    if (sources > kMostAdaptiveBodies) {
      return parallel_for(members.size(), 16, [&](std::size_t i) {
        for (std::size_t j = 0; j < sources; ++j) {
          if (j != i) attract<false>(members[i], members[j]);
        }
      });
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < std::min(i, sources); ++j) attract<true>(members[i], members[j]);
    }
  }

  void leapfrog(double h, int steps, std::span<Deflection> sums) {
    const double dt = h / steps;
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = {{}, dt / 2 * members[i].first_acceleration};
    for (Member& member : members) member.moved = {};
    auxiliary_.assign(pairs_.empty() ? 0 : sums.size(), Vec3());
    const auto drift = [&](double length, double until) {
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i].position += length * sums[i].velocity;
        members[i].moved = until * members[i].velocity + sums[i].position;
      }
    };
    for (int step = 1; step <= steps; ++step) {
      if (!pairs_.empty()) {
        drift(dt / 2, (step - 0.5) * dt);
        kick_by_corrections(dt, sums);
      }
      drift(pairs_.empty() ? dt : dt / 2, step * dt);
      accelerate(step * dt);
      const double kick = step < steps ? dt : dt / 2;
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i].velocity += kick * members[i].acceleration;
    }
  }

  /// They depend on the velocities. A second set of those keeps the kick explicit and symmetric (Hellström and Mikkola
  /// 2010); `auxiliary_` holds what they differ by.
  void kick_by_corrections(double dt, std::span<Deflection> sums) {
    const auto kick_auxiliary = [&] {
      const auto corrections = pairs_.accelerations(members, [&](std::size_t i) { return sums[i].velocity; });
      for (std::size_t i = 0; i < sums.size(); ++i) auxiliary_[i] += dt / 2 * corrections[i];
    };
    kick_auxiliary();
    const auto corrections =
        pairs_.accelerations(members, [&](std::size_t i) { return sums[i].velocity + auxiliary_[i]; });
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const Vec3 gain = dt * corrections[i];
      sums[i].work += dot(members[i].velocity + sums[i].velocity + gain / 2, gain);
      sums[i].velocity += gain;
      auxiliary_[i] -= gain;
    }
    kick_auxiliary();
  }

  [[nodiscard]] double contact_of(const Member& a, const Member& b) const {
    return std::max(a.radius + b.radius, PostNewtonian(gravity_, per_light_speed_, a.mass, b.mass).horizons());
  }

  bool has_converged(double h) {
    const std::span<const Deflection> best = column(0);
    const std::span<const Deflection> next = column(1);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const double miss =
          norm(best[i].velocity - next[i].velocity) + norm(best[i].position - next[i].position) / std::abs(h);
      if (!(miss <= (part_.changeover > 0 ? kMostNearMiss : kMostMiss) * std::abs(h) * members[i].magnitudes))
        return false;
    }
    return true;
  }

  /// By the finest plain leapfrog, which then takes the place of the extrapolation.
  bool is_barely_deflected() {
    std::ranges::copy(column(kMostColumns - 1), table_.begin());
    return std::ranges::equal(column(0), members, [](const Deflection& deflection, const Member& member) {
      return norm(deflection.velocity) <= 0.01 * norm(member.velocity) || member.velocity == Vec3();
    });
  }

  void apply(double h) {
    time_ += h;
    for (std::size_t i = 0; i < members.size(); ++i) {
      Member& member = members[i];
      const Vec3 move = h * member.velocity + table_[i].position + member.remainder;
      const Vec3 next = member.position + move;
      member.remainder = move - (next - member.position);
      member.position = next;
      member.velocity += table_[i].velocity;
      member.work += table_[i].work;
    }
  }

  /// So that a pair's path is straight wherever it comes near to touching.
  [[nodiscard]] double time_to_look_again() const {
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < members.size(); ++i) {
      for (std::size_t j = 0; j < std::min(i, sources); ++j) {
        const double contact = contact_of(members[i], members[j]);
        if (contact == 0) continue;
        const double distance = norm(offset_between(members[i], members[j]));
        const double way = std::max(0.5 * (distance - contact), 0.02 * contact);
        least = std::min(least, way / norm(members[i].velocity - members[j].velocity));
      }
    }
    return least;
  }

  void merge_contacts(double h) {
    for (std::size_t i = members.size(); i-- > 0;) {
      for (std::size_t j = 0; j < std::min(i, sources); ++j) {
        const double contact = contact_of(members[i], members[j]);
        const Vec3 offset = offset_between(members[j], members[i]);
        const Vec3 back = h * (members[j].velocity - members[i].velocity);
        const double nearest = back == Vec3() ? 0 : std::clamp(-dot(offset, back) / dot(back, back), 0.0, 1.0);
        if (!(norm(offset + nearest * back) < contact)) continue;
        swallow(members[j], members[i]);
        members.erase(members.begin() + static_cast<std::ptrdiff_t>(i));
        if (i < sources) --sources;
        break;
      }
    }
  }

  static void swallow(Member& kept, const Member& lost) {
    kept.mass += lost.mass;
    const double fraction = kept.mass > 0 ? lost.mass / kept.mass : 0;
    kept.position += fraction * offset_between(kept, lost);
    kept.velocity += fraction * (lost.velocity - kept.velocity);
    kept.radius = std::cbrt(std::pow(kept.radius, 3) + std::pow(lost.radius, 3));
    kept.swallowed.push_back(lost.body);
    kept.swallowed.insert(kept.swallowed.end(), lost.swallowed.begin(), lost.swallowed.end());
  }

  double gravity_;
  double per_light_speed_;
  const FieldSampler& fields_;
  const NearPart& part_;
  extrapolation::PairCorrections pairs_;
  double time_ = 0;
  std::vector<Deflection> table_;
  std::vector<Vec3> auxiliary_;
};

}  // namespace

// Each batch of tracers moves with a copy of the sources, so that a close pass shortens the substeps of few.
Passed advance_adaptively(Bodies& bodies, const Physics& physics, double dt, const std::stop_token& stop,
                          const NearPart& part) {
  constexpr std::size_t kTracersInTask = 64;
  const Gravity& gravity = physics.gravity;
  const auto member_for = [&](std::size_t i) {
    const Globe* globe = bodies.globes.find(i);
    return Member{i,
                  bodies.mass[i],
                  physics.merging ? bodies.radius_of(i) : 0,
                  softening2_between(bodies, gravity, i, i),
                  bodies.position[i],
                  bodies.velocity[i],
                  globe != nullptr && globe->is_oblate() ? globe : nullptr};
  };
  const auto is_source = [&](std::size_t i) {
    return bodies.mass[i] > 0 || (physics.merging && bodies.radius_of(i) > 0);
  };
  std::vector<std::size_t> tracers;
  std::vector<Member> sources;
  for (std::size_t i = 0; i < bodies.size(); ++i)
    is_source(i) ? sources.push_back(member_for(i)) : tracers.push_back(i);

  const FieldSampler fields(gravity);
  const auto advance = [&](Extrapolator& group, std::span<const std::size_t> batch, Passed& passed) {
    group.members = sources;
    group.sources = sources.size();
    std::ranges::transform(batch, std::back_inserter(group.members), member_for);
    group.advance(bodies.time, dt, stop);
    for (const Member& member : group.members) {
      const auto write = [&](std::size_t body) {
        if (is_source(body) != batch.empty()) return;
        bodies.position[body] = member.position;
        bodies.velocity[body] = member.velocity;
        if (body != member.body) return void(passed.mergers.emplace_back(body, member.body));
        passed.work += member.mass * member.work;
        passed.tracer_work += member.work;
      };
      write(member.body);
      std::ranges::for_each(member.swallowed, write);
    }
  };
  const std::size_t batch = sources.empty() ? 1 : kTracersInTask;
  std::vector<Passed> parts((tracers.size() + kTracersInTask - 1) / kTracersInTask);
  parallel_for(parts.size(), 1, [&](std::size_t task) {
    Extrapolator group(physics, fields, part);
    const std::size_t end = std::min(tracers.size(), (task + 1) * kTracersInTask);
    for (std::size_t first = task * kTracersInTask; first < end; first += batch)
      advance(group, std::span(tracers).subspan(first, std::min(batch, end - first)), parts[task]);
    parts[task].evaluations = group.evaluations;
  });
  Extrapolator group(physics, fields, part);
  Passed passed;
  advance(group, {}, passed);
  passed.evaluations = group.evaluations;
  for (const Passed& more : parts) passed.add(more);
  return passed;
}

}  // namespace virial
