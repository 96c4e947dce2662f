#include "sim/integrate/hybrid/close_groups.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/integrate/hybrid/crowd.hpp"
#include "sim/integrate/hybrid/shell.hpp"

namespace virial {
namespace {

constexpr int kLevels = 44;

constexpr std::uint64_t kMostWork = 300'000'000;  // in one step: some seconds

using Group = CloseGroups::Group;

class Shells {
 public:
  Shells(Swarm& swarm, Passed& passed)
      : swarm_(swarm), particles_(swarm.particles), gravity_(swarm.physics().gravity.constant), passed_(passed) {}

  /// Of the bodies at `level`, those of the pairs that come within `changeover` go deeper, and the others drift.
  void advance(std::span<const BodyPair> pairs, std::span<const std::uint32_t> bodies, int level, double changeover,
               double dt) {
    Group& deeper = groups_.at(level);
    deeper.pairs.resize(pairs.size());
    deeper.bodies.clear();
    std::size_t count = 0;
    for (const BodyPair& pair : pairs) {
      deeper.pairs[count] = pair;
      count += goes_deeper(pair, changeover, dt) ? 1 : 0;
    }
    deeper.pairs.resize(count);
    for (const auto& [first, second] : deeper.pairs) {
      for (const std::uint32_t body : {first, second, particles_[first].partner, particles_[second].partner}) {
        if (body != kNoBody) particles_[body].level = level + 1;
      }
    }
    for (const std::uint32_t body : bodies)
      particles_[body].level > level ? deeper.bodies.push_back(body) : swarm_.drift(body, dt, passed_);
    if (deeper.pairs.empty()) return;

    count_work(deeper, level);
    if (!is_strong_and_small(deeper, changeover, dt) || !swarm_.follow_exactly(deeper.bodies, changeover, dt, passed_))
      take_substeps(deeper, level, changeover, dt);
    for (const std::uint32_t body : deeper.bodies) particles_[body].level = level;
  }

 private:
  /// Deep in a pair's well, the shells' small errors would be large beside the whole system's energy.
  [[nodiscard]] bool is_strong_and_small(const Group& group, double changeover, double dt) const {
    constexpr std::size_t kMostExact = 8;
    if (group.bodies.size() > kMostExact ||
        std::ranges::any_of(group.bodies, [&](std::uint32_t i) { return particles_[i].is_tight(dt / 4); }))
      return false;
    return std::ranges::any_of(group.pairs, [&](const BodyPair& pair) {
      const Particle& a = particles_[pair.first];
      const Particle& b = particles_[pair.second];
      const double distance = std::sqrt(least_distance2(swarm_.sweep_of(a, dt), swarm_.sweep_of(b, dt)));
      return distance < changeover / 4 &&
             dot(b.velocity - a.velocity, b.velocity - a.velocity) * distance < 20 * gravity_ * (a.mass + b.mass);
    });
  }

  void take_substeps(const Group& deeper, int level, double changeover, double dt) {
    const double interval = dt / kShellSubsteps;
    cross_shell(
        dt,
        [&](double factor) {
          for (const std::uint32_t body : deeper.bodies) particles_[body].shift = {};
          add_accelerations<&Particle::shift, false>(deeper.pairs, changeover, interval, factor);
        },
        [&](auto is_shifted, double length) {
          add_accelerations<&Particle::velocity, decltype(is_shifted)::value>(deeper.pairs, changeover, interval,
                                                                              length);
        },
        [&](double substep) { advance(deeper.pairs, deeper.bodies, level + 1, changeover / 2, substep); });
  }

  /// Most pairs are of two lone points, and need no branch that could be mispredicted.
  bool goes_deeper(const BodyPair& pair, double changeover, double dt) {
    const Particle& a = particles_[pair.first];
    const Particle& b = particles_[pair.second];
    const double reach2 =
        kListedBeyond * kListedBeyond * changeover * changeover - a.half_softening2 - b.half_softening2;
    const Vec3 offset = b.position - a.position;
    const Vec3 move = dt * (b.velocity - a.velocity);
    const double start2 = dot(offset, offset);
    if ((a.partner & b.partner) != kNoBody || a.radius + b.radius > 0 || start2 == 0 ||
        gravity_ * (a.mass + b.mass) == 0 || dot(move, move) > reach2 / 4)
      return goes_deeper_or_collides(pair, reach2, dt);
    return std::min(start2, dot(offset + move, offset + move)) - dot(move, move) / 4 < reach2;
  }

  /// Bodies that touch outside the shell feel none of it, and collide here.
  bool goes_deeper_or_collides(const BodyPair& pair, double reach2, double dt) {
    const Particle& a = particles_[pair.first];
    const Particle& b = particles_[pair.second];
    if (a.partner == pair.second) return false;
    const Sweep one = swarm_.sweep_of(a, dt);
    const Sweep other = swarm_.sweep_of(b, dt);
    const double contact = a.radius + b.radius;
    const bool attracts = reach2 > contact * contact && a.mass + b.mass > 0 && gravity_ > 0;
    if (!attracts) {
      if (contact > 0) swarm_.collide(pair, dt, passed_);
      return false;
    }
    const double slack = one.radius + other.radius - contact;
    const double distance2 = least_distance2(one, other);
    if (distance2 >= reach2 && (slack <= 0 || std::sqrt(distance2) >= std::sqrt(reach2) + slack)) return false;
    return !a.is_gone() && !b.is_gone() && !(a.position == b.position && a.velocity == b.velocity);
  }

  /// Adds the shell's accelerations, times `factor`, to each body's `Sum`.
  template <Vec3 Particle::*Sum, bool IsShifted>
  void add_accelerations(std::span<const BodyPair> pairs, double changeover, double interval, double factor) {
    const double per_changeover = 1 / changeover;
    const auto add = [&](Particle& body, const Vec3& gain) {
      if (!body.is_tight(interval)) return void(body.*Sum += gain);
      Particle& other = particles_[body.partner];
      const Vec3 shared = body.mass / (body.mass + other.mass) * gain;
      body.*Sum += shared;
      other.*Sum += shared;
    };
    for (const BodyPair& pair : pairs) {
      Particle& a = particles_[pair.first];
      Particle& b = particles_[pair.second];
      const Vec3 gain = gravity_ * factor * shell_attraction<IsShifted>(swarm_, a, b, per_changeover, interval);
      add(a, b.mass * gain);
      add(b, -a.mass * gain);
    }
  }

  void count_work(const Group& group, int level) {
    work_ += kShellSubsteps * (group.pairs.size() + group.bodies.size());
    passed_.evaluations += kShellSubsteps * group.bodies.size();
    throw_if_stopped(swarm_.stop());
    if (level + 1 == kLevels || work_ > kMostWork) {
      throw Error(
          fmt::format("a group of {} bodies, with body {} in it, is too tight to follow; add some softening, or give "
                      "them a size and use merging",
                      group.bodies.size(), swarm_.body_numbers()[group.bodies[0]] + 1));
    }
  }

  Swarm& swarm_;
  std::vector<Particle>& particles_;
  double gravity_;
  Passed& passed_;
  std::array<Group, kLevels> groups_;
  std::uint64_t work_ = 0;
};

}  // namespace

CloseGroups::CloseGroups(const Swarm& swarm, const Group& all, double changeover, double dt, int depth)
    : changeover_(changeover) {
  constexpr std::size_t kLeadersInTask = 128;
  constexpr std::size_t kPairsInCrowd = 1000;

  std::vector<std::uint32_t> leaders(swarm.particles.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](std::uint32_t body) {
    while (leaders[body] != body) body = leaders[body] = leaders[leaders[body]];
    return body;
  };
  for (const auto& [first, second] : all.pairs) {
    const auto [low, high] = BodyPair(std::minmax({leader_of(first), leader_of(second)}));
    leaders[high] = low;
  }
  // A group's leader is its first body, so groups are dealt out as they are met.
  std::vector<std::uint32_t> task_of(leaders.size());
  tasks_.resize(all.bodies.size() / kLeadersInTask + 1);
  for (Group& task : tasks_) task.bodies.reserve(2 * kLeadersInTask);
  for (std::size_t i = 0; i < all.bodies.size(); ++i) {
    const std::uint32_t body = all.bodies[i];
    task_of[body] = leaders[body] == body ? i / kLeadersInTask : task_of[leaders[body]];
    tasks_[task_of[body]].bodies.push_back(body);
  }
  for (Group& task : tasks_) task.pairs.reserve(task.bodies.size());
  for (const BodyPair& pair : all.pairs) tasks_[task_of[pair.first]].pairs.push_back(pair);
  for (Group& task : tasks_) {
    if (task.pairs.size() < kPairsInCrowd || depth == kDeepestCrowd) continue;
    if (auto crowd = Crowd::of(swarm, task, changeover, dt, depth)) {
      crowds_.push_back(std::move(crowd));
      task = {};
    }
  }
}

CloseGroups::~CloseGroups() = default;

Passed CloseGroups::advance(Swarm& swarm, double dt) const {
  std::vector<Passed> parts(crowds_.size() + tasks_.size());
  parallel_for(parts.size(), 1, [&](std::size_t i) {
    if (i < crowds_.size()) {
      parts[i] = crowds_[i]->advance(swarm, dt);
    } else {
      const Group& task = tasks_[i - crowds_.size()];
      Shells(swarm, parts[i]).advance(task.pairs, task.bodies, 0, changeover_, dt);
    }
  });
  Passed passed;
  for (const Passed& part : parts) passed.add(part);
  return passed;
}

}  // namespace virial
