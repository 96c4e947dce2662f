// The rules of the dual tree walk, for every back end.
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

inline constexpr float kOpenAbove = 1.1F;   ///< a branch opens sources larger than this, in its own radii
inline constexpr float kCrowdBelow = 0.6F;  ///< a leaf leaves smaller ones than this to its bodies

enum class SinkKind : std::uint8_t { branch, leaf, body };

struct Sink {
  Cell cell;
  float allowed_error;
  unsigned first_body;
  unsigned end_body;

  /// Whether the spheres meet, allowing for rounding. Only then can bodies be shared.
  [[nodiscard]] VIRIAL_ANYWHERE bool touches(float source_radius, float distance2) const {
    const float size = cell.radius + source_radius;
    return distance2 <= 1.02F * size * size + static_cast<float>(kSofteningFloor * kSofteningFloor);
  }

  [[nodiscard]] VIRIAL_ANYWHERE bool shares_bodies_with(const Tree& tree, unsigned source) const {
    return (tree.first_body[source] < end_body) & (tree.first_body[source + 1] > first_body);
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
    if (sink_.shares_bodies_with(tree, cell)) {
      source.mass = std::max(0.0F, source.mass - sink_.cell.mass);
    }
    const float size = sink_.cell.radius + source.radius;
    const float spread2 = dot(offset, offset) + 0.5F * size * size;
    const float inverse = physics::inverse_sqrt(spread2 + settings_.softening.squared);
    const float pull = source.mass * inverse * inverse;
    vector_ += pull * (inverse * offset);
    magnitudes_ += pull * (inverse * spread2 * physics::inverse_sqrt(spread2 + settings_.softening.floor_squared));
  }

  /// Lets threads that each added some of the sources pool their sums.
  template <class Sum>
  VIRIAL_ANYWHERE void combine(const Sum& sum) {
    vector_ = {sum(vector_.x), sum(vector_.y), sum(vector_.z)};
    magnitudes_ = sum(magnitudes_);
  }

  /// Pulls may cancel at the centre, but not all over the cell: hence a share of their magnitudes.
  [[nodiscard]] VIRIAL_ANYWHERE float allowed_error(const Local& inherited) const {
    const Vec3f sum = vector_ + Vec3f{inherited.terms[1], inherited.terms[2], inherited.terms[3]};
    return settings_.tolerance * (std::sqrt(dot(sum, sum)) + 0.03F * magnitudes_);
  }

 private:
  Sink sink_;
  WalkSettings settings_;
  Vec3f vector_;
  float magnitudes_ = 0;
};

/// The first `Count` terms of a local expansion, about a point at `offset` from its centre.
template <int Count>
VIRIAL_ANYWHERE void shift_local(float* shifted, const Local& local, const Vec3f& offset) {
  const float components[3] = {offset.x, offset.y, offset.z};
  physics::shift_local(shifted, Count, local.terms, 1.0F, components);
}

enum class Verdict : unsigned {
  sum_pairs,  ///< a leaf, for a leaf or a body
  defer,      ///< to the sink's children, or to a leaf's bodies
  open,       ///< judge its children
  absorb,     ///< add its multipole to the sink's local expansion
  ignore,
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

/// Whether a source's expansion is good enough for a sink. After Dehnen (2014), the error is taken as the first
/// neglected term, M / r^2 (size / r)^4, so light sources may come much closer than heavy ones.
VIRIAL_ANYWHERE bool is_accurate(const Sink& sink, const Sighting& source, const WalkSettings& settings) {
  const auto cube = [](float x) { return x * x * x; };
  const float inverse = physics::inverse_sqrt(source.distance2 + settings.softening.squared);
  const auto angle2 = [inverse](float size) { return (size * inverse) * (size * inverse); };
  const float pull = source.mass * inverse * inverse;
  // A source's bodies count by their mean, but the error at a sink's rim counts in full.
  const float mixed2 = angle2(std::max(sink.cell.radius + 0.5F * source.radius, source.radius));
  // The errors that many small sources make in one large sink add up. Each therefore answers for a sink's volume
  // at its own density, or for the sink's whole acceleration if that is less.
  const float sink4 = angle2(sink.cell.radius) * angle2(sink.cell.radius);
  const bool crowd_passes = (sink4 <= settings.tolerance) |
                            (pull * cube(sink.cell.radius) * sink4 <= sink.allowed_error * cube(source.radius));
  return (angle2(sink.cell.radius + source.radius) < settings.widest_angle2) &
         (pull * mixed2 * mixed2 <= sink.allowed_error) & crowd_passes;
}

/// Cells numbered below `first_openable` are never opened. Apart from two rare cases this compiles without branches.
template <SinkKind Kind>
VIRIAL_ANYWHERE Verdict judge(const Tree& tree, const Sink& sink, unsigned source, const Sighting& cell, bool accurate,
                              unsigned first_openable) {
  bool absorb = accurate;
  // Within the softening even cells that overlap will do, but no body may fall into its own well.
  if (absorb & sink.touches(cell.radius, cell.distance2)) absorb = !sink.shares_bodies_with(tree, source);

  const bool openable = source >= first_openable;
  bool open = openable;
  if (Kind == SinkKind::branch) open &= cell.radius > kOpenAbove * sink.cell.radius;
  if ((Kind == SinkKind::leaf) & openable & !absorb & (cell.radius < kCrowdBelow * sink.cell.radius)) {
    open = tree.bodies_in(source) <= kLeafBodies;
  }
  // The verdicts are listed by precedence, so the greatest that applies wins.
  const auto where = [](bool applies, Verdict verdict) {
    return static_cast<unsigned>(applies) * static_cast<unsigned>(verdict);
  };
  return static_cast<Verdict>(
      std::max(std::max(where((Kind == SinkKind::branch) | openable, Verdict::defer), where(open, Verdict::open)),
               std::max(where(absorb, Verdict::absorb), where(cell.mass == 0, Verdict::ignore))));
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
