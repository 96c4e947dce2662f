#include "sim/modules/sph/sph.hpp"

#include "sim/modules/sph/density_kernels.inl"
#include "sim/modules/sph/fluid_kernels.inl"
#include "sim/modules/sph/force_kernels.inl"
#include "sim/modules/sph/gas_columns.hpp"

namespace virial {
namespace {

class GasTerm final : public ForceTerm {
 public:
  GasTerm(Store& store, Tree& tree) : store_(store), context_(store.context()), tree_(tree), listed_(context_, 1) {
    store.require(kGasTiming);
    tree.reserve();
  }

  void settle(const FieldRequest& request) override {
    store_.open_copy(kGas);
    find_hydro_accelerations(request);
  }

  void evaluate(const FieldRequest& request, bool adds) override {
    if (request.is_midway) find_hydro_accelerations(request);
    context_.run(kernels::give_hydro_accelerations, store_.size(), store_[kGas],
                 field_arguments(store_, request.active, adds));
    context_.end_phase(request.profile, "gas forces");
  }

  [[nodiscard]] double energy_share() const override { return 0; }

 private:
  static constexpr unsigned kGrain = 64;
  using Arguments = decltype(std::tuple_cat(
      Tree::Arguments(), std::tuple<kernels::SphPass, unsigned*, kernels::Quad*, kernels::Box*, kernels::Fluid*,
                                    unsigned*, kernels::Gas*, kernels::GasTiming*, double*>()));

  /// For SPH_PARAMETERS.
  [[nodiscard]] Arguments arguments(std::uint64_t first) const {
    kernels::SphPass pass = pass_;
    pass.first = static_cast<unsigned>(first);
    return std::tuple_cat(tree_.arguments(),
                          std::tuple(pass, first_fluid_.data(), points_.data(), boxes_.data(), fluids_.data(),
                                     bodies_.data(), store_[kGas], store_[kGasTiming], store_[kSoftening]));
  }

  /// Far below both the softening and the mean spacing, so that it holds only for a pile of bodies in one place.
  [[nodiscard]] float shortest_smoothing(const FieldRequest& request) const {
    const double softening = request.gravity.softening / request.frame.length;
    const double least = 0.02 / std::cbrt(store_.size());
    if (store_[kSoftening] != nullptr) return static_cast<float>(least / 10);
    return static_cast<float>(std::clamp(softening > 0 ? softening / 10 : least, 1e-6, least));
  }

  void find_hydro_accelerations(const FieldRequest& request) {
    tree_.keep_up(request);
    const TreeLevels& tree_levels = tree_.tree_levels();
    pass_ = {
        gas_scales(request),
        pressure_floor(request),
        static_cast<float>(tree_.frame().length / request.frame.length),
        static_cast<float>(request.frame.length / request.speed_unit() /
                           std::abs(request.dt * request.expansion.conformal())),
        request.is_midway ? 1U : 0U,
        tree_levels.count,
        static_cast<float>(request.gravity.box / tree_.frame().length),
        shortest_smoothing(request),
        static_cast<float>(request.gravity.is_periodic() ? 0.2 * request.gravity.box / request.frame.length : 1024),
        0};
    if (shape_ != tree_.shapes()) number_fluids();
    context_.run(kernels::gather_fluids, count_, arguments(0), store_[kVelocity], store_[kFloat32Field],
                 reinterpret_cast<double*>(store_[kFloat64Field]));
    for (unsigned tree_level = 0; tree_level < tree_levels.count; ++tree_level)
      context_.run(kernels::find_boxes, {tree_levels.size(tree_level), 512},
                   arguments(tree_levels.first.at(tree_level)), request.active);
    context_.zero_words(listed_.data(), 1);
    context_.run(kernels::list_gas_tasks, {tree_levels.count > 1 ? tree_levels.size(1) : 1, kGrain}, arguments(0),
                 tasks_, listed_);
    const unsigned tasks = context_.download(listed_.data());
    context_.end_phase(request.profile, "gas tasks");
    run_tasks(kernels::find_densities, tasks, request);
    context_.end_phase(request.profile, "gas densities");
    run_tasks(kernels::accelerate_gas, tasks, request);
  }

  void number_fluids() {
    const TreeLevels& tree_levels = tree_.tree_levels();
    const unsigned leaves = tree_levels.size(0);
    first_fluid_.fit(context_, leaves + 1);
    tasks_.fit(context_, leaves);
    boxes_.fit(context_, tree_levels.cells());
    context_.run(kernels::count_fluids, {leaves + 1, kGrain}, arguments(0));
    context_.scan(first_fluid_.data(), leaves + 1);
    count_ = context_.download(first_fluid_.data(), leaves);
    if (fluids_.size() < count_) {
      fluids_ = {};
      points_ = {context_, count_};
      bodies_ = {context_, count_};
      single_walks_ = {context_, count_};
      fluids_ = {context_, count_};
    }
    context_.run(kernels::number_fluids, {leaves, kGrain}, arguments(0));
    shape_ = tree_.shapes();
  }

  void run_tasks(const auto& kernel, unsigned tasks, const FieldRequest& request) {
    const auto run = [&](const Array<kernels::GasTask>& list, unsigned size) {
      context_.in_slices(size, 2048 * context_.units(), request.stop, [&](std::uint64_t first, unsigned count) {
        context_.run(kernel, {count, 4}, arguments(first), list, single_walks_, listed_);
      });
    };
    if (tasks == 0) return;
    context_.zero_words(listed_.data(), 1);
    run(tasks_, tasks);
    const unsigned single_walks = context_.download(listed_.data());
    run(single_walks_, single_walks);
    if (request.profile == nullptr) return;
    request.profile->count("gas tasks", tasks);
    request.profile->count("lone gas", single_walks);
  }

  Store& store_;
  Context& context_;
  Tree& tree_;
  kernels::SphPass pass_{};
  std::uint64_t shape_ = 0;
  unsigned count_ = 0;  // of the bodies that were gas when the tree took that shape
  Array<unsigned> first_fluid_;
  Array<kernels::Quad> points_;
  Array<kernels::Box> boxes_;
  Array<kernels::Fluid> fluids_;
  Array<unsigned> bodies_;
  Array<kernels::GasTask> tasks_;
  Array<kernels::GasTask> single_walks_;
  Array<unsigned> listed_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_gas_term(Store& store, Tree& tree) { return std::make_unique<GasTerm>(store, tree); }

}  // namespace virial
