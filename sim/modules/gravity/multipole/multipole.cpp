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
        pass_(store.context().device().kind == DeviceKind::cpu ? cpu::make_lane_pass(store, tree)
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
    return pass_->run_with_potentials({.settings = settings_in(tree_.frame(), request), .sinks = sinks_for(nullptr)},
                                      request);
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
    if (tree_.are_few(request) && request.active_count <= most_singly()) return walk_singly(settings, request, adds);
    const WorkCounts work = store_.size() > 0
                                ? pass_->run({settings, softs_.data(), adds, sinks_for(request.active)}, request)
                                : WorkCounts();
    const auto pairs = static_cast<double>(work.pairs);
    const auto expansions = static_cast<double>(work.expansions);
    if (request.work != nullptr) *request.work = pairs + kPairsInExpansion * expansions + kPairsInBody * store_.size();
    if (request.profile == nullptr) return;
    request.profile->count("pairs", pairs);
    request.profile->count("expansions", expansions);
    request.profile->count("lone walks", static_cast<double>(work.single_body_walks));
  }

  /// Active bodies mostly share leaves, so a GPU's dual walk is soon the faster, for all its launches.
  [[nodiscard]] unsigned most_singly() const {
    return store_.context().device().kind == DeviceKind::cpu ? tree_.most_few() : 3000 + store_.size() / 2048;
  }

  void walk_singly(const kernels::WalkSettings& settings, const FieldRequest& request, bool adds) {
    Context& context = store_.context();
    single_walks_.fit(context, tree_.most_few());
    single_walk_count_.fit(context, 1);
    context.zero_words(single_walk_count_.data(), 1);
    context.run(kernels::list_single_walks, store_.size(), tree_.arguments(), settings, softs_,
                field_arguments(store_, request.active), single_walk_count_, single_walks_);
    pass_->run_singly({settings, softs_.data(), adds}, single_walks_.data(), request);
    context.end_phase(request.profile, "few targets");
  }

  void find_softs(float floor2) {
    const TreeLevels& tree_levels = tree_.tree_levels();
    const auto tree = Tree::view_of(tree_.arguments());
    const unsigned first_body = first_body_soft(&tree);
    Context& context = store_.context();
    if (const std::size_t size = first_body + store_.size() + kernels::kLeafBodies; size > softs_.size()) {
      softs_.fit(context, size);
      context.zero_words(softs_.data(), softs_.size() * sizeof(kernels::Soft) / sizeof(unsigned));  // read past the end
    }
    context.run(kernels::soften_bodies, store_.size(), tree.rows, store_[kSoftening], 1 / tree_.frame().length, floor2,
                first_body, softs_);
    for (unsigned tree_level = 0; tree_level < tree_levels.count; ++tree_level) {
      context.run(kernels::soften_cells, tree_levels.size(tree_level),
                  tree_level == 0 ? tree.first_body : tree.first_child, tree_levels.first.at(tree_level),
                  tree_level == 0 ? first_body : 0, softs_);
    }
    shape_of_softs_ = tree_.shapes();
  }

  Sinks sinks_for(const unsigned* active) {
    const TreeLevels& tree_levels = tree_.tree_levels();
    if (active == nullptr) return {.first = tree_levels.first};
    Context& context = store_.context();
    const unsigned cells = tree_levels.cells();
    sink_ranks_.fit(context, cells + 1);
    sinks_.fit(context, cells);
    sink_places_.fit(context, 1);
    context.zero_words(sink_ranks_.data(), cells + 1);
    context.run(kernels::mark_sinks, {tree_levels.size(0), 256}, tree_.arguments(), active, sink_ranks_);
    context.scan(sink_ranks_.data(), cells + 1);
    context.run(kernels::list_sinks, cells, sink_ranks_, std::bit_cast<kernels::FirstCells>(tree_levels.first), sinks_,
                sink_places_);
    return {sink_ranks_.data(), sinks_.data(), std::to_array(context.download(sink_places_.data()).of_tree_level)};
  }

  Store& store_;
  Tree& tree_;
  Array<kernels::SingleWalk> single_walks_;
  Array<unsigned> single_walk_count_;
  std::uint64_t shape_of_softs_ = 0;
  Array<kernels::Soft> softs_;
  Array<unsigned> sink_ranks_;
  Array<unsigned> sinks_;
  Array<kernels::FirstCells> sink_places_;
  std::unique_ptr<DownwardPass> pass_;
  std::vector<Mesh> meshes_;
  std::optional<Ghosts> ghosts_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_multipole_term(Store& store, Tree& tree) {
  return std::make_unique<MultipoleTerm>(store, tree);
}

}  // namespace virial
