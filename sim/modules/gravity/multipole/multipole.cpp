#include "sim/modules/gravity/multipole/multipole.hpp"

#include <optional>

#include "sim/core/point.hpp"
#include "sim/modules/gravity/multipole/downward_pass.hpp"
#include "sim/modules/gravity/multipole/ghosts.hpp"
#include "sim/modules/gravity/multipole/prune_kernels.inl"
#include "sim/modules/gravity/multipole/softening_kernels.inl"
#include "sim/modules/mesh/mesh.hpp"

namespace virial {
namespace {

kernels::WalkSettings settings_for(const FieldRequest& request, const ReferenceFrame& frame) {
  // From the tree's span down to this, 1/r^5 fits float32.
  constexpr double kSofteningFloor = 0x1p-23;
  // Set so that each preset keeps its promise on the least favourable of the systems in docs/physics.md.
  constexpr std::array kTolerances{1.5e-3F, 5e-4F, 4e-5F};
  const Accuracy accuracy = request.gravity.method.accuracy;
  const float angle = accuracy == Accuracy::fast ? 0.99F : 0.92F;
  const float clump_share = accuracy == Accuracy::high ? 0.2F : 1;  // its near field has far more of them
  const auto softening = Softening<float>::of(request.gravity.softening / frame.length, kSofteningFloor);
  return {softening.squared,
          softening.floor_squared,
          kTolerances.at(static_cast<std::size_t>(accuracy)),
          angle * angle,
          static_cast<float>(request.for_quantity(Quantity::acceleration).scale_from(frame.length)),
          static_cast<float>(request.for_quantity(Quantity::potential).scale_from(frame.length)),
          clump_share};
}

class MultipoleTerm final : public ForceTerm {
 public:
  MultipoleTerm(Store& store, Tree& tree)
      : store_(store),
        tree_(tree),
        pass_(store.context().device().kind == DeviceKind::cpu ? cpu::make_lane_pass(store)
                                                               : make_warp_pass(store, tree)) {
    tree.reserve();
    if (store.ranks().are_several()) ghosts_.emplace(store, tree);
  }

  void evaluate(const FieldRequest& request, bool adds) override {
    build_tree(request);
    if (request.gravity.is_periodic()) add_long_range(request, std::exchange(adds, true));
    if (!ghosts_) return walk(request, adds);
    time_the_wait(request.profile);
    const Ghosts::Visit visit = ghosts_->invite_needed(
        request, [&](const ReferenceFrame& frame) { return settings_in(frame, request); }, softs_.data());
    build_tree(request);
    walk(ghosts_->for_own_bodies(request), adds);
    time_the_wait(request.profile);
  }

  bool evaluate_with_potentials(const FieldRequest& request) override {
    if (request.gravity.is_periodic() || ghosts_ || store_[kSoftening] != nullptr) return false;
    build_tree(request);
    return pass_->run_with_potentials(settings_in(tree_.frame(), request), tree_.arguments(), request);
  }

  [[nodiscard]] double energy_share() const override { return 0.5; }

 private:
  void time_the_wait(Profile* profile) const {
    if (profile == nullptr) return;
    store_.ranks().barrier();
    profile->end_phase("waiting for ranks");
  }

  void build_tree(const FieldRequest& request) {
    if (store_.size() == 0) return;
    tree_.keep_up(request);
    if (store_[kSoftening] != nullptr && shape_of_softs_ != tree_.shapes())
      find_softs(settings_for(request, tree_.frame()).floor2);
  }

  /// And leaves the walk the rest. Few bodies make do with the mesh of an earlier substep.
  void add_long_range(const FieldRequest& request, bool adds) {
    if (meshes_.empty()) meshes_ = Mesh::for_softenings(store_, request.gravity);
    if (request.holds_long_range) return Mesh::give_held(store_, request, adds);
    for (Mesh& mesh : meshes_) {
      if (!tree_.are_few(request)) mesh.solve(request, tree_);
      mesh.give(request, std::exchange(adds, true), &mesh == meshes_.data());
    }
  }

  [[nodiscard]] kernels::WalkSettings settings_in(const ReferenceFrame& frame, const FieldRequest& request) const {
    kernels::WalkSettings settings = settings_for(request, frame);
    settings.own_softs = store_[kSoftening] != nullptr ? 1 : 0;
    if (request.changeover > 0) {
      settings.is_far = 1;
      settings.changeover = static_cast<float>(request.changeover / frame.length);
      settings.per_changeover = 1 / settings.changeover;
    }
    if (meshes_.empty()) return settings;
    const double box = request.gravity.box / frame.length;
    settings.is_periodic = 1;
    settings.box = static_cast<float>(box);
    settings.per_box = static_cast<float>(1 / box);
    settings.cut = meshes_[0].split().cut(box * meshes_[0].cutoff());
    settings.least_error = static_cast<float>(0.6 * settings.tolerance * meshes_[0].usual_acceleration() / (box * box));
    return settings;
  }

  void walk(const FieldRequest& request, bool adds) {
    constexpr double kPairsInExpansion = 25;
    constexpr double kPairsInBody = 200;  // for its trees and its step
    const kernels::WalkSettings settings = settings_in(tree_.frame(), request);
    if (tree_.are_few(request)) return walk_singly(settings, request, adds);
    const WorkCounts work =
        store_.size() > 0 ? pass_->run(settings, tree_for(request.active), softs_.data(), request, adds) : WorkCounts();
    const auto pairs = static_cast<double>(work.pairs);
    const auto expansions = static_cast<double>(work.expansions);
    if (request.work != nullptr) *request.work = pairs + kPairsInExpansion * expansions + kPairsInBody * store_.size();
    if (request.profile == nullptr) return;
    request.profile->count("pairs", pairs);
    request.profile->count("expansions", expansions);
    request.profile->count("lone walks", static_cast<double>(work.single_body_walks));
  }

  void walk_singly(const kernels::WalkSettings& settings, const FieldRequest& request, bool adds) {
    Context& context = store_.context();
    single_walks_.fit(context, tree_.most_few());
    single_walk_count_.fit(context, 1);
    context.zero_words(single_walk_count_.data(), 1);
    context.run(kernels::list_single_walks, store_.size(), tree_.arguments(), settings, softs_,
                field_arguments(store_, request.active), single_walk_count_, single_walks_);
    pass_->run_singly(settings, tree_.arguments(), softs_.data(), single_walks_.data(), request, adds);
    context.end_phase(request.profile, "few targets");
  }

  void find_softs(float floor2) {
    const TreeLevels& tree_levels = tree_.tree_levels();
    const auto tree = Tree::view_of(tree_.arguments());
    const unsigned first_body = first_body_soft(&tree);
    Context& context = store_.context();
    softs_.fit(context, first_body + store_.size() + kernels::kLeafBodies);  // the CPU reads whole vectors
    context.run(kernels::soften_bodies, store_.size(), tree.rows, store_[kSoftening], 1 / tree_.frame().length, floor2,
                first_body, softs_);
    for (unsigned tree_level = 0; tree_level < tree_levels.count; ++tree_level) {
      context.run(kernels::soften_cells, tree_levels.size(tree_level),
                  tree_level == 0 ? tree.first_body : tree.first_child, tree_levels.first.at(tree_level),
                  tree_level == 0 ? first_body : 0, softs_);
    }
    shape_of_softs_ = tree_.shapes();
  }

  Tree::Arguments tree_for(const unsigned* active) {
    const TreeLevels& tree_levels = tree_.tree_levels();
    if (active == nullptr || tree_levels.count == 1) return tree_.arguments();
    Context& context = store_.context();
    ranks_.fit(context, store_.size() + 1);
    pruned_parents_.fit(context, tree_levels.cells());
    context.run(kernels::mark_active, store_.size() + 1, std::get<0>(tree_.arguments()), active, ranks_);
    context.scan(ranks_.data(), store_.size() + 1);
    for (unsigned tree_level = 0; tree_level < tree_levels.count; ++tree_level) {
      context.run(kernels::adopt_idle_cells, tree_levels.size(tree_level), tree_.arguments(), ranks_,
                  tree_levels.first.at(tree_level), pruned_parents_);
    }
    return tree_.arguments(pruned_parents_.data());
  }

  Store& store_;
  Tree& tree_;
  Array<kernels::SingleWalk> single_walks_;
  Array<unsigned> single_walk_count_;
  std::uint64_t shape_of_softs_ = 0;
  Array<kernels::Soft> softs_;
  Array<unsigned> ranks_;
  Array<unsigned> pruned_parents_;
  std::unique_ptr<DownwardPass> pass_;
  std::vector<Mesh> meshes_;
  std::optional<Ghosts> ghosts_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_multipole_term(Store& store, Tree& tree) {
  return std::make_unique<MultipoleTerm>(store, tree);
}

}  // namespace virial
