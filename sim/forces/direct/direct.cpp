#include "sim/forces/direct/direct.hpp"

#include "common/errors.hpp"
#include "sim/forces/direct/direct_kernels.inl"
#include "sim/forces/direct/pair_sums.hpp"

namespace virial {
namespace {

std::unique_ptr<PairSums> pair_sums_for(Context& context, unsigned count, Precision precision) {
  const Device& device = context.device();
  if (precision == Precision::float64 && !device.has_float64) throw Error(lack_of_float64(device));
  if (device.kind == DeviceKind::cpu) return cpu::make_pair_sums(context, count, precision);
  if (device.kind == DeviceKind::cuda) return cuda::make_pair_sums(context, count, precision);
  return make_tiled_pair_sums(context, count, precision);
}

class DirectTerm final : public ForceTerm {
 public:
  DirectTerm(Store& store, Precision precision)
      : store_(store), context_(store.context()), sums_(pair_sums_for(context_, store.size(), precision)) {
    if (precision == Precision::float32) {
      narrow_points_ = {context_, sums_->padded_count()};
    } else {
      wide_points_ = {context_, sums_->padded_count()};
    }
  }

  void evaluate(const FieldRequest& request, bool adds) override {
    context_.run(kernels::list_points, sums_->padded_count(), store_[kPositionAndMass], store_.row_of_body(),
                 store_.size(), to_kernel(request.frame), narrow_points_, wide_points_);
    const PartialSums sums =
        sums_->sum(wide_points_.size() > 0 ? static_cast<void*>(wide_points_.data()) : narrow_points_.data(), request);
    context_.run(kernels::add_bands, store_.size(), sums.narrow, sums.wide, sums.bands, sums_->padded_count(),
                 request.pull(), request.scale_from(request.frame.length), store_.row_of_body(),
                 field_arguments(store_, request.active, adds));
    context_.end_phase(request.profile, "pairs");
  }

  [[nodiscard]] double energy_share() const override { return 0.5; }

 private:
  Store& store_;
  Context& context_;
  std::unique_ptr<PairSums> sums_;
  Array<kernels::Quad> narrow_points_;
  Array<kernels::Body> wide_points_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_direct_term(Store& store, Tree& /*tree*/, const ForceMethod& method) {
  return method.solver == Solver::direct ? std::make_unique<DirectTerm>(store, method.precision) : nullptr;
}

}  // namespace virial
