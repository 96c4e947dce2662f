// The downward pass by warps: tree level by tree level, and then the near field.

#include "common/errors.hpp"
#include "sim/modules/gravity/multipole/downward_pass.hpp"
#include "sim/modules/gravity/multipole/far_kernels.inl"
#include "sim/modules/gravity/multipole/near_kernels.inl"
#include "sim/modules/gravity/multipole/single_walk_kernels.inl"

namespace virial {
namespace {

class WarpPass final : public DownwardPass {
 public:
  WarpPass(Store& store, const Tree& tree)
      : store_(store),
        context_(store.context()),
        tree_(tree),
        counters_(context_, 1),
        tickets_(context_, context_.units()) {}

  WorkCounts run(const Descent& descent, const FieldRequest& request) override {
    descent_ = descent;
    const auto& near =
        request.is_acceleration()
            ? version_of(kernels::sum_near_accelerations, kernels::sum_own_near_accelerations,
                         kernels::sum_periodic_near_accelerations, kernels::sum_own_periodic_near_accelerations,
                         kernels::sum_changeover_accelerations, kernels::sum_own_changeover_accelerations)
            : version_of(kernels::sum_near_potentials, kernels::sum_own_near_potentials,
                         kernels::sum_periodic_near_potentials, kernels::sum_own_periodic_near_potentials,
                         kernels::sum_changeover_potentials, kernels::sum_own_changeover_potentials);
    pass_down(near, {request.is_acceleration()}, request);
    if (!counting_) return {};
    const kernels::WalkCounters counted = context_.download(counters_.data());
    return {std::bit_cast<std::uint64_t>(counted.pairs), std::bit_cast<std::uint64_t>(counted.expansions),
            std::bit_cast<std::uint64_t>(counted.single_body_walks)};
  }

  bool run_with_potentials(const Descent& descent, const FieldRequest& request) override {
    descent_ = descent;
    pass_down(kernels::sum_near_accelerations_and_potentials, {true, false}, request);
    return true;
  }

  void run_singly(const Descent& descent, const kernels::SingleWalk* single_walks,
                  const FieldRequest& request) override {
    descent_ = descent;
    context_.in_slices(
        request.active_count, warps_in_slice() / 8, request.stop, [&](std::uint64_t first, unsigned count) {
          context_.run(descent_.settings.is_periodic != 0 ? kernels::walk_periodic_from_root : kernels::walk_from_root,
                       count, arguments(), field_arguments(store_, nullptr, descent.adds), single_walks, first);
        });
  }

 private:
  using Arguments = decltype(std::tuple_cat(
      Tree::Arguments(),
      std::tuple<kernels::WalkSettings, kernels::Local*, unsigned*, unsigned*, unsigned, kernels::CrowdedLeaf*,
                 kernels::WalkCounters*, bool, const kernels::Soft*, const unsigned*>()));

  /// For WALK_PARAMETERS.
  [[nodiscard]] Arguments arguments() const {
    return std::tuple_cat(tree_.arguments(), std::tuple(descent_.settings, locals_.data(), lists_.data(), pool_.data(),
                                                        pool_.size() / 4, crowded_.data(), counters_.data(), counting_,
                                                        descent_.softs, descent_.sinks.cells));
  }

  template <class Version>
  [[nodiscard]] Version version_of(Version plain, Version own, Version periodic, Version own_periodic,
                                   Version with_changeover, Version own_with_changeover) const {
    return std::array{plain, own, periodic, own_periodic, with_changeover, own_with_changeover}.at(
        descent_.settings.own_softs + 2 * descent_.settings.is_periodic + 4 * descent_.settings.is_far);
  }

  [[nodiscard]] bool are_plenty(unsigned tasks) const { return tasks > 600 * context_.units(); }
  [[nodiscard]] bool has_queues(unsigned tasks) const {
    return context_.device().kind == DeviceKind::cuda && are_plenty(tasks);
  }

  /// For TASK_PARAMETERS.
  std::tuple<unsigned, unsigned*, unsigned> offer_tasks(unsigned tasks) {
    if (!has_queues(tasks)) return {tasks, nullptr, 0};
    context_.zero_words(tickets_.data(), tickets_.size());
    return {tasks, tickets_.data(), context_.units()};
  }

  /// A few milliseconds' worth.
  [[nodiscard]] unsigned warps_in_slice() const { return 4096 * context_.units(); }

  /// `accelerations` lists what `near` gives: true for the acceleration, and false for the depth.
  void pass_down(const auto& near, std::initializer_list<bool> accelerations, const FieldRequest& request) {
    counting_ = request.profile != nullptr || request.work != nullptr;
    const unsigned crowded_leaves = walk_tree_levels(request.stop).crowded_leaves;
    context_.end_phase(request.profile, "far field");
    make_clumps();
    context_.in_slices(descent_.sinks.size(0), warps_in_slice(), request.stop,
                       [&](std::uint64_t first, unsigned count) {
                         // Starting a warp leaves its place idle for a while, so each takes several leaves if it can.
                         const unsigned warps = has_queues(count)   ? kernels::kResidentWarps * context_.units()
                                                : are_plenty(count) ? count / 4
                                                                    : count;
                         context_.run(near, warps, arguments(), offer_tasks(count),
                                      field_arguments(store_, request.active, descent_.adds), clump_centres_,
                                      clump_radii_, leaf_boxes_, first);
                       });
    context_.end_phase(request.profile, "near field");
    for (const bool acceleration : accelerations) {
      context_.in_slices(crowded_leaves, warps_in_slice() / kernels::kLeafBodies, request.stop,
                         [&](std::uint64_t first, unsigned count) {
                           context_.run(descent_.settings.is_periodic != 0 ? kernels::walk_periodic_crowds
                                        : descent_.settings.is_far != 0    ? kernels::walk_far_crowds
                                                                           : kernels::walk_crowds,
                                        count * kernels::kLeafBodies, arguments(),
                                        field_arguments(store_, request.active, true), first, acceleration);
                         });
    }
    context_.end_phase(request.profile, "lone walks");
  }

  void walk_tree_level(unsigned tree_level, const std::stop_token& stop) {
    const TreeLevels& tree_levels = tree_.tree_levels();
    const unsigned first_sink = descent_.sinks.first.at(tree_level);
    const unsigned cells = descent_.sinks.size(tree_level);
    const unsigned cells_in_unit = cells / context_.units();
    const unsigned lanes = cells_in_unit < 150 ? kernels::kWarp : cells_in_unit < 1500 ? 4 : 2;
    context_.run(version_of(kernels::inherit_tree_level, kernels::inherit_own_tree_level,
                            kernels::inherit_periodic_tree_level, kernels::inherit_own_periodic_tree_level,
                            kernels::inherit_tree_level, kernels::inherit_own_tree_level),
                 divide_up(cells * lanes, kernels::kWarp), arguments(), first_sink, cells, lanes);
    // A small tree level takes as long as its slowest warp, so it leaves finer sources to the tree levels below.
    const unsigned first_openable = tree_levels.first.at(tree_levels.size(tree_level) < 512 ? tree_level + 1 : 1);
    const auto& walk =
        tree_level > 0
            ? version_of(kernels::walk_branches, kernels::walk_own_branches, kernels::walk_periodic_branches,
                         kernels::walk_own_periodic_branches, kernels::walk_far_branches, kernels::walk_far_branches)
            : version_of(kernels::walk_leaves, kernels::walk_own_leaves, kernels::walk_periodic_leaves,
                         kernels::walk_own_periodic_leaves, kernels::walk_far_leaves, kernels::walk_far_leaves);
    context_.in_slices(cells, warps_in_slice(), stop, [&](std::uint64_t first, unsigned count) {
      context_.run(walk, count, arguments(), offer_tasks(count), first_sink + first, first_openable);
    });
  }

  /// Repeats the walk with a larger pool until its lists fit.
  kernels::WalkCounters walk_tree_levels(const std::stop_token& stop) {
    const TreeLevels& tree_levels = tree_.tree_levels();
    locals_.fit(context_, tree_levels.cells());
    lists_.fit(context_, tree_levels.cells());
    crowded_.fit(context_, tree_levels.size(0));
    for (std::size_t words = 1024 + std::size_t{store_.size()};;) {
      pool_.fit(context_, words);
      context_.run(kernels::start_walk, 1, arguments());
      for (unsigned tree_level = tree_levels.count; tree_level-- > 0;) walk_tree_level(tree_level, stop);
      const kernels::WalkCounters counted = context_.download(counters_.data());
      words = 4 * std::size_t{counted.list_fours};
      if (words > 4'000'000'000) throw Error("the solver's lists are too long; try fewer bodies or a lower accuracy");
      if (words <= pool_.size()) return counted;
    }
  }

  void make_clumps() {
    const unsigned leaves = tree_.tree_levels().size(0);
    clump_centres_.fit(context_, kernels::first_clump_of(leaves, store_.size()));
    clump_radii_.fit(context_, kernels::first_clump_of(leaves, store_.size()));
    context_.run(kernels::make_clumps, std::size_t{leaves} * kernels::kClumpsInLeaf, arguments(), clump_centres_,
                 clump_radii_);
    if (descent_.settings.is_periodic == 0) return;
    leaf_boxes_.fit(context_, 2 * std::size_t{leaves});
    context_.run(kernels::bound_leaves, leaves, tree_.arguments(), leaf_boxes_);
  }

  Store& store_;
  Context& context_;
  const Tree& tree_;
  Descent descent_{};
  bool counting_ = false;
  Array<kernels::WalkCounters> counters_;
  Array<unsigned> tickets_;
  Array<kernels::Local> locals_;
  Array<unsigned> lists_;
  Array<kernels::CrowdedLeaf> crowded_;
  Array<unsigned> pool_;
  Array<kernels::Quad> clump_centres_;
  Array<float> clump_radii_;
  Array<kernels::Quad> leaf_boxes_;
};

}  // namespace

std::unique_ptr<DownwardPass> make_warp_pass(Store& store, const Tree& tree) {
  return std::make_unique<WarpPass>(store, tree);
}

}  // namespace virial
