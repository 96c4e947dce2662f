#pragma once

#include <optional>

#include "sim/core/field_request.hpp"
#include "sim/modules/mesh/split.hpp"
#include "sim/tree/tree.hpp"

namespace virial {

/// One of several softenings, between which the long-range force of each pair is interpolated. With the ones beside it,
/// in the source's units; at either end, itself.
struct SofteningNode {
  double below = 0;
  double own = 0;
  double above = 0;
};

/// The long-range gravity of a periodic box, less that of its mean density. sim/physics/cut.inl defines the split.
class Mesh {
 public:
  Mesh(Store& store, Accuracy accuracy);

  /// Meshes whose fields add up to that of bodies with these own softenings, or with the run's if there are none.
  static std::vector<Mesh> for_softenings(Store& store, const Gravity& gravity);

  /// The tree must be up to date. Each rank gets the whole mesh.
  void solve(const FieldRequest& request, const Tree& tree);
  /// To the active bodies, where they are now. The first of a set of meshes starts kLongRangeField afresh.
  void give(const FieldRequest& request, bool adds, bool is_first);

  /// In place of all meshes, what they last gave.
  static void give_held(Store& store, const FieldRequest& request, bool adds);

  [[nodiscard]] const ForceSplit& split() const { return split_; }
  /// As a fraction of the box.
  [[nodiscard]] double cutoff() const { return split_.cutoff / side_; }
  /// A root mean square, where G, the box and the frame's mass are 1.
  [[nodiscard]] double usual_acceleration() const { return usual_acceleration_; }

 private:
  void tabulate(double softening);
  /// Null if all bodies count in full.
  [[nodiscard]] const double* softenings() const;
  /// That the frame's mass comes to.
  [[nodiscard]] double counts() const;
  [[nodiscard]] unsigned cells() const { return side_ * side_ * side_; }

  // Lengths are in cells.
  Store& store_;
  Context& context_;
  unsigned side_;
  ForceSplit split_;
  std::optional<std::pair<SofteningNode, SofteningNode>> nodes_;  // of the sources, and of the targets
  std::optional<double> softening_;                               // that the table is for
  double usual_acceleration_ = 0;
  Array<std::uint64_t> masses_;
  Array<kernels::Quad> values_;
  Array<kernels::Quad> waves_;
  Array<float> greens_;
  Array<kernels::Quad> samples_;
};

}  // namespace virial
