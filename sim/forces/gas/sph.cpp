#include "sim/forces/gas/sph.hpp"

#include "sim/forces/gas/density_kernels.inl"
#include "sim/forces/gas/fluid_kernels.inl"
#include "sim/forces/gas/gas_columns.hpp"
#include "sim/forces/gas/push_kernels.inl"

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
    find_pushes(request);
  }

  void evaluate(const FieldRequest& request, bool adds) override {
    if (request.is_midway) find_pushes(request);
    context_.run(kernels::give_pushes, store_.size(), store_[kGas], field_arguments(store_, request.active, adds));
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

  void find_pushes(const FieldRequest& request) {
    tree_.keep_up(request);
    const Planes& planes = tree_.planes();
    pass_ = {
        gas_scales(request),
        star_rule(request),
        static_cast<float>(tree_.frame().length / request.frame.length),
        static_cast<float>(request.frame.length / request.speed_unit() /
                           std::abs(request.dt * request.expansion.conformal())),
        request.is_midway ? 1U : 0U,
        planes.count,
        static_cast<float>(request.gravity.box / tree_.frame().length),
        shortest_smoothing(request),
        static_cast<float>(request.gravity.is_periodic() ? 0.2 * request.gravity.box / request.frame.length : 1024),
        0};
    if (shape_ != tree_.shapes()) number_fluids();
    context_.run(kernels::gather_fluids, count_, arguments(0), store_[kVelocity], store_[kNarrowField],
                 reinterpret_cast<double*>(store_[kWideField]));
    for (unsigned plane = 0; plane < planes.count; ++plane)
      context_.run(kernels::find_boxes, {planes.size(plane), 512}, arguments(planes.first.at(plane)), request.active);
    context_.zero_words(listed_.data(), 1);
    context_.run(kernels::list_gas_tasks, {planes.count > 1 ? planes.size(1) : 1, kGrain}, arguments(0), tasks_,
                 listed_);
    const unsigned tasks = context_.download(listed_.data());
    context_.end_phase(request.profile, "gas tasks");
    run_tasks(kernels::find_densities, tasks, request);
    context_.end_phase(request.profile, "gas densities");
    run_tasks(kernels::push_gas, tasks, request);
  }

  void number_fluids() {
    const Planes& planes = tree_.planes();
    const unsigned leaves = planes.size(0);
    first_fluid_.fit(context_, leaves + 1);
    tasks_.fit(context_, leaves);
    boxes_.fit(context_, planes.cells());
    context_.run(kernels::count_fluids, {leaves + 1, kGrain}, arguments(0));
    context_.scan(first_fluid_.data(), leaves + 1);
    count_ = context_.download(first_fluid_.data(), leaves);
    if (fluids_.size() < count_) {
      fluids_ = {};
      points_ = {context_, count_};
      bodies_ = {context_, count_};
      loners_ = {context_, count_};
      fluids_ = {context_, count_};
    }
    context_.run(kernels::number_fluids, {leaves, kGrain}, arguments(0));
    shape_ = tree_.shapes();
  }

  void run_tasks(const auto& kernel, unsigned tasks, const FieldRequest& request) {
    const auto run = [&](const Array<kernels::GasTask>& list, unsigned size) {
      context_.in_slices(size, 2048 * context_.units(), request.stop, [&](std::uint64_t first, unsigned count) {
        context_.run(kernel, {count, 4}, arguments(first), list, loners_, listed_);
      });
    };
    if (tasks == 0) return;
    context_.zero_words(listed_.data(), 1);
    run(tasks_, tasks);
    const unsigned loners = context_.download(listed_.data());
    run(loners_, loners);
    if (request.profile == nullptr) return;
    request.profile->count("gas tasks", tasks);
    request.profile->count("lone gas", loners);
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
  Array<kernels::GasTask> loners_;
  Array<unsigned> listed_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_gas_term(Store& store, Tree& tree, const ForceMethod& method) {
  return method.gas != GasModel::off ? std::make_unique<GasTerm>(store, tree) : nullptr;
}

}  // namespace virial
