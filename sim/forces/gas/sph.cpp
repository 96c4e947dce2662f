#include "sim/forces/gas/sph.hpp"

#include "sim/forces/gas/sph_kernels.inl"

namespace virial {
namespace {

class GasTerm final : public ForceTerm {
 public:
  GasTerm(Store& store, Tree& tree)
      : store_(store), context_(store.context()), tree_(tree), fluids_(context_, store.size()) {
    store.require(kGasRates);
    tree.reserve();
  }

  void settle(const FieldRequest& request) override {
    find_densities(request);
    context_.run(kernels::keep_first_densities, store_.size(), store_[kGasRates], pass_.scales, store_[kGas]);
  }

  void evaluate(const FieldRequest& request, bool adds) override {
    if (!request.pull()) return;
    find_densities(request);
    context_.run(kernels::share_densities, store_.size(), arguments(0), request.active);
    list_near_leaves(request, 1);
    context_.end_phase(request.profile, "gas densities");
    context_.in_slices(store_.size(), slice(), request.stop, [&](std::uint64_t first, unsigned count) {
      context_.run(kernels::push_gas, {count, kGrain}, arguments(first), field_arguments(store_, request.active, adds));
    });
    context_.end_phase(request.profile, "gas forces");
  }

  [[nodiscard]] double energy_share() const override { return 0; }

 private:
  static constexpr unsigned kGrain = 64;
  using Arguments = decltype(std::tuple_cat(
      Tree::Arguments(), std::tuple<kernels::SphPass, kernels::Fluid*, kernels::GasRates*, float*, unsigned*>()));

  [[nodiscard]] unsigned slice() const { return 16384 * context_.units(); }

  /// For SPH_PARAMETERS.
  [[nodiscard]] Arguments arguments(std::uint64_t first) const {
    kernels::SphPass pass = pass_;
    pass.first = static_cast<unsigned>(first);
    return std::tuple_cat(tree_.arguments(),
                          std::tuple(pass, fluids_.data(), store_[kGasRates], reaches_.data(), lists_.data()));
  }

  /// For smoothing lengths up to `room` times the present ones.
  void list_near_leaves(const FieldRequest& request, float room) {
    const Planes& planes = tree_.planes();
    reaches_.fit(context_, planes.cells());
    lists_.fit(context_, std::size_t{planes.size(0)} * kernels::kListedLeaves);
    for (unsigned plane = 0; plane < planes.count; ++plane)
      context_.run(kernels::find_reaches, planes.size(plane), arguments(planes.first.at(plane)), room);
    context_.run(kernels::list_gas_leaves, {planes.size(0), 8}, arguments(0), request.active);
  }

  void find_densities(const FieldRequest& request) {
    request.active != nullptr ? tree_.follow(request) : tree_.update(request);
    pass_ = {gas_scales(request), static_cast<float>(tree_.frame().length / request.frame.length),
             request.is_midway ? 1U : 0U, request.gravity.constant > 0 ? 1U : 0U, 0};
    context_.run(kernels::gather_fluids, store_.size(), arguments(0), store_[kVelocity], store_[kGas]);
    list_near_leaves(request, 1.05F);
    context_.in_slices(store_.size(), slice(), request.stop, [&](std::uint64_t first, unsigned count) {
      context_.run(kernels::find_densities, {count, kGrain}, arguments(first), request.active);
    });
  }

  Store& store_;
  Context& context_;
  Tree& tree_;
  kernels::SphPass pass_{};
  Array<kernels::Fluid> fluids_;
  Array<float> reaches_;
  Array<unsigned> lists_;
};

}  // namespace

kernels::GasScales gas_scales(const FieldRequest& request) {
  const ReferenceFrame& frame = request.frame;
  return {to_kernel(frame.velocity),
          (request.runs_backward ? -1 : 1) / speed_unit_of(request),
          frame.length,
          1 / frame.length,
          frame.mass / frame.length / frame.length / frame.length,
          static_cast<float>(request.gravity.gamma),
          request.gravity.method.gas == GasModel::isothermal ? 1U : 0U};
}

std::unique_ptr<ForceTerm> make_gas_term(Store& store, Tree& tree, const ForceMethod& method) {
  return method.gas != GasModel::off ? std::make_unique<GasTerm>(store, tree) : nullptr;
}

}  // namespace virial
