// The dual tree walk for the CPU and CUDA. Its arithmetic is in sim/physics/walk_rules.inl, which OpenCL shares.
//
// The walk goes down the planes. A sink cell inherits its parent's local expansion and the sources that the parent left
// undecided. It absorbs those it can, opens those larger than itself, and leaves the rest to its children. What a leaf
// cannot absorb is summed pair by pair, or, where that is a crowd far smaller than the leaf, walked by each body alone.
#pragma once

#include "sim/fmm/cells.hpp"

namespace virial::fmm {

struct alignas(16) Local {
  float terms[physics::kLocalTerms];
  float allowed_error;  ///< of the acceleration, for one interaction
};

struct WalkSettings {
  Softening<float> softening;
  float tolerance;      ///< one interaction's estimated error, as a share of the sink's acceleration
  float widest_angle2;  ///< of the sum of the radii over the distance; the series diverges at 1

  static WalkSettings of(Accuracy accuracy, double softening, const Frame& frame) {
    // Set so that each preset keeps its promise on the least favourable of the systems in docs/physics.md.
    constexpr std::array kTolerances{1.5e-3F, 5e-4F, 4e-5F};
    const float angle = accuracy == Accuracy::fast ? 0.99F : 0.92F;
    return {Softening<float>::of(softening / frame.length, kSofteningFloor),
            kTolerances.at(static_cast<std::size_t>(accuracy)), angle * angle};
  }
};

enum class SinkKind : std::uint8_t {
  branch = physics::kBranchSink,
  leaf = physics::kLeafSink,
  body = physics::kBodySink
};

struct Sink {
  Cell cell;
  float allowed_error;
  unsigned first_body;
  unsigned end_body;

  /// `bodies` are a source's first body and the one after its last.
  [[nodiscard]] VIRIAL_ANYWHERE bool shares_any_of(const unsigned* bodies) const {
    return (bodies[0] < end_body) & (bodies[1] > first_body);
  }
};

VIRIAL_ANYWHERE Sink sink_for_cell(const Tree& tree, unsigned cell, float allowed_error = 0) {
  return {tree.cells[cell], allowed_error, tree.first_body[cell], tree.first_body[cell + 1]};
}

VIRIAL_ANYWHERE Sink sink_for_body(const Tree& tree, unsigned leaf, unsigned body, float allowed_error) {
  const Cell& cell = tree.cells[leaf];
  return {{cell.centre, 0, cell.centre_rest + tree.points[body].position(), 0}, allowed_error, body, body + 1};
}

/// Estimates a sink's acceleration before its walk, from its far field so far and the monopoles of what is undecided.
/// Using no earlier step's forces keeps a force pass a function of the positions alone.
class AccelerationGuess {
 public:
  VIRIAL_ANYWHERE AccelerationGuess(const Sink& sink, const WalkSettings& settings)
      : sink_(sink), settings_(settings) {}

  VIRIAL_ANYWHERE void add(const Tree& tree, unsigned cell) {
    Cell source = tree.cells[cell];
    const Vec3f offset = offset_between(sink_.cell, source);
    // A sun that outweighs its cell does not feel its own mass, and deserves accurate forces all the same.
    if (sink_.shares_any_of(tree.first_body + cell)) {
      source.mass = std::max(0.0F, source.mass - sink_.cell.mass);
    }
    const float components[3] = {offset.x, offset.y, offset.z};
    physics::add_to_guess(sums_, components, source.mass, sink_.cell.radius + source.radius,
                          settings_.softening.squared, settings_.softening.floor_squared);
  }

  /// Lets threads that each added some of the sources pool their sums.
  template <class Sum>
  VIRIAL_ANYWHERE void combine(const Sum& sum) {
    PHYSICS_UNROLL
    for (float& part : sums_) part = sum(part);
  }

  [[nodiscard]] VIRIAL_ANYWHERE float allowed_error(const Local& inherited) const {
    return physics::allowed_error_of(sums_, inherited.terms, settings_.tolerance);
  }

 private:
  Sink sink_;
  WalkSettings settings_;
  float sums_[4] = {};
};

/// The first `Count` terms of a local expansion, about a point at `offset` from its centre.
template <int Count>
VIRIAL_ANYWHERE void shift_local(float* shifted, const Local& local, const Vec3f& offset) {
  const float components[3] = {offset.x, offset.y, offset.z};
  physics::shift_local(shifted, Count, local.terms, 1.0F, components);
}

enum class Verdict : unsigned {
  sum_pairs = physics::kSumPairs,  ///< a leaf, for a leaf or a body
  defer = physics::kDefer,         ///< to the sink's children, or to a leaf's bodies
  open = physics::kOpen,           ///< judge its children
  absorb = physics::kAbsorb,       ///< add its multipole to the sink's local expansion
  ignore = physics::kIgnore,
};

/// A source as a sink sees it.
struct Sighting {
  float distance2;
  float radius;
  float mass;

  static VIRIAL_ANYWHERE Sighting of(const Cell& source, const Sink& sink) {
    const Vec3f offset = offset_between(sink.cell, source);
    return {dot(offset, offset), source.radius, source.mass};
  }
};

VIRIAL_ANYWHERE bool is_accurate(const Sink& sink, const Sighting& source, const WalkSettings& settings) {
  return physics::expansion_suffices(sink.cell.radius, sink.allowed_error, source.radius, source.mass,
                                     source.distance2 + settings.softening.squared, settings.tolerance,
                                     settings.widest_angle2);
}

/// `bodies` are as Sink::shares_any_of takes them. Apart from two rare cases this compiles without branches.
template <SinkKind Kind>
VIRIAL_ANYWHERE Verdict judge(const Sink& sink, const Sighting& cell, const unsigned* bodies, bool accurate,
                              bool openable) {
  bool absorb = accurate;
  // Within the softening even cells that overlap will do, but no body may fall into its own well.
  if (absorb & physics::spheres_touch(sink.cell.radius + cell.radius, cell.distance2))
    absorb = !sink.shares_any_of(bodies);

  bool is_crowd = false;
  if ((Kind == SinkKind::leaf) & openable & !absorb & physics::may_be_crowd(sink.cell.radius, cell.radius)) {
    is_crowd = bodies[1] - bodies[0] > kLeafBodies;
  }
  return static_cast<Verdict>(physics::verdict_for(static_cast<int>(Kind), sink.cell.radius, cell.radius, cell.mass,
                                                   absorb, openable, is_crowd));
}

/// What a pass did, for the profile.
struct WorkCounts {
  unsigned long long pairs = 0;
  unsigned long long expansions = 0;
  unsigned long long lone_walks = 0;

  void report(Profile& profile) const {
    profile.count("pairs", static_cast<double>(pairs));
    profile.count("expansions", static_cast<double>(expansions));
    profile.count("lone walks", static_cast<double>(lone_walks));
  }
};

}  // namespace virial::fmm
