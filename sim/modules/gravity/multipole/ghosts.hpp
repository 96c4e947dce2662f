#pragma once

#include "sim/modules/gravity/multipole/ghosts.inl"
#include "sim/tree/tree.hpp"

namespace virial {

/// Other ranks' mass, as rows that join a store for one pass: the bodies that are near, and six points for each cell
/// that is far enough. The solvers then run as they do alone, with only the rank's own bodies active.
class Ghosts {
 public:
  struct Dismissal {
    void operator()(Ghosts* ghosts) const { ghosts->dismiss(); }
  };
  /// They go when it does.
  using Visit = std::unique_ptr<Ghosts, Dismissal>;
  /// The walk's settings in a frame's units.
  using SettingsIn = std::function<kernels::WalkSettings(const ReferenceFrame&)>;

  Ghosts(Store& store, Tree& tree) : store_(store), tree_(tree), context_(store.context()) {}

  /// Collective. The tree and `softs` must be up to date, unless the store is empty. The ghosts join the tree.
  Visit invite_needed(const FieldRequest& request, const SettingsIn& settings_in, const kernels::Soft* softs);
  /// Collective, and without a tree.
  Visit invite_all(const FieldRequest& request);

  /// During a visit.
  [[nodiscard]] FieldRequest for_own_bodies(FieldRequest request) const {
    request.active = active_.data();
    return request;
  }

 private:
  /// A list for each rank.
  struct Parcels {
    std::vector<std::vector<kernels::Body>> bodies;
    std::vector<std::vector<double>> softenings;
    std::vector<std::vector<std::uint8_t>> starts;
  };

  /// In the frame's units, from its origin.
  std::vector<kernels::Region> describe_domain(const FieldRequest& request, const kernels::WalkSettings& settings);
  /// Of up to 64 ranks, whose regions begin at these `firsts` of regions_.
  void choose_for(const Stretch& takers, std::span<const unsigned> firsts, const FieldRequest& request,
                  const kernels::WalkSettings& settings, const kernels::Soft* softs);
  void pack_for(std::size_t rank, const kernels::Soft* softs);
  Visit receive(const FieldRequest& request);
  void dismiss();
  /// The frame's origin among the tree's coordinates.
  [[nodiscard]] kernels::Middle middle(const FieldRequest& request) const;

  Store& store_;
  Tree& tree_;
  Context& context_;
  unsigned own_ = 0;
  Array<kernels::Region> bounds_;
  Array<kernels::Region> regions_;
  Array<unsigned> first_regions_;
  Array<kernels::Takers> takers_;
  Array<unsigned> first_ghosts_;
  Array<kernels::Body> ghosts_;
  Array<double> softenings_;
  Array<std::uint8_t> starts_;
  Array<unsigned> active_;

  Parcels parcels_;
  std::vector<kernels::Body> arrivals_;
};

}  // namespace virial
