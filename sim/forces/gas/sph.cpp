#include "sim/forces/gas/sph.hpp"

#include "sim/forces/gas/fluid_kernels.inl"
#include "sim/forces/gas/gas_columns.hpp"
#include "sim/forces/gas/sph_kernels.inl"

namespace virial {
namespace {

class GasTerm final : public ForceTerm {
 public:
  GasTerm(Store& store, Tree& tree) : store_(store), context_(store.context()), tree_(tree), pool_used_(context_, 1) {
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
                                    kernels::Gas*, kernels::GasTiming*, unsigned*, unsigned*, const unsigned*>()));

  /// For SPH_PARAMETERS.
  [[nodiscard]] Arguments arguments(std::uint64_t first) const {
    kernels::SphPass pass = pass_;
    pass.first = static_cast<unsigned>(first);
    return std::tuple_cat(tree_.arguments(),
                          std::tuple(pass, first_fluid_.data(), points_.data(), boxes_.data(), fluids_.data(),
                                     store_[kGas], store_[kGasTiming], lists_.data(), pool_.data(), active_));
  }

  void find_pushes(const FieldRequest& request) {
    tree_.keep_up(request);
    active_ = request.active;
    pass_ = {gas_scales(request),
             star_rule(request),
             static_cast<float>(tree_.frame().length / request.frame.length),
             static_cast<float>(request.frame.length / request.speed_unit() / std::abs(request.dt)),
             request.is_midway ? 1U : 0U,
             0};
    if (shape_ != tree_.shapes()) number_fluids();
    context_.run(kernels::gather_fluids, count_, arguments(0), store_[kVelocity], store_[kNarrowField],
                 reinterpret_cast<double*>(store_[kWideField]));
    for_each_fluid(kernels::find_densities, request, 1.05F);
    context_.end_phase(request.profile, "gas densities");
    for_each_fluid(kernels::push_gas, request, 1);
  }

  void number_fluids() {
    const Planes& planes = tree_.planes();
    const unsigned leaves = planes.size(0);
    first_fluid_.fit(context_, leaves + 1);
    lists_.fit(context_, leaves);
    boxes_.fit(context_, planes.cells());
    context_.run(kernels::count_fluids, {leaves + 1, kGrain}, arguments(0));
    context_.scan(first_fluid_.data(), leaves + 1);
    count_ = context_.download(first_fluid_.data(), leaves);
    if (fluids_.size() < count_) {
      points_ = {context_, count_ + 3};
      fluids_ = {context_, count_};
      pool_ = {context_, std::min(kernels::kListedForFluid * std::size_t{count_} + 4096, std::size_t{1} << 30U)};
    }
    context_.run(kernels::number_fluids, {leaves, kGrain}, arguments(0));
    shape_ = tree_.shapes();
  }

  /// With lists of the near leaves, for smoothing lengths up to `room` times the present ones.
  void for_each_fluid(const auto& kernel, const FieldRequest& request, float room) {
    const Planes& planes = tree_.planes();
    for (unsigned plane = 0; plane < planes.count; ++plane)
      context_.run(kernels::find_boxes, {planes.size(plane), 512}, arguments(planes.first.at(plane)), room);
    context_.zero_words(pool_used_.data(), 1);
    context_.run(kernels::list_gas_leaves, {planes.size(0), 8}, arguments(0), room == 1 ? 1 : 0, pool_.size(),
                 pool_used_);
    context_.in_slices(count_, 16384 * context_.units(), request.stop, [&](std::uint64_t first, unsigned count) {
      context_.run(kernel, {count, kGrain}, arguments(first));
    });
  }

  Store& store_;
  Context& context_;
  Tree& tree_;
  kernels::SphPass pass_{};
  const unsigned* active_ = nullptr;
  std::uint64_t shape_ = 0;
  unsigned count_ = 0;  // of the bodies that were gas when the tree took that shape
  Array<unsigned> first_fluid_;
  Array<kernels::Quad> points_;
  Array<kernels::Box> boxes_;
  Array<kernels::Fluid> fluids_;
  Array<unsigned> lists_;
  Array<unsigned> pool_;
  Array<unsigned> pool_used_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_gas_term(Store& store, Tree& tree, const ForceMethod& method) {
  return method.gas != GasModel::off ? std::make_unique<GasTerm>(store, tree) : nullptr;
}

}  // namespace virial
