#include "sim/modules/gravity/direct/direct.hpp"

#include "common/errors.hpp"
#include "sim/core/point.hpp"
#include "sim/modules/gravity/direct/direct_kernels.inl"
#include "sim/modules/gravity/direct/few_targets.hpp"
#include "sim/modules/gravity/direct/pair_sums.hpp"
#include "sim/modules/gravity/multipole/ghosts.hpp"

namespace virial {
namespace {

std::unique_ptr<PairSums> pair_sums_for(Context& context, unsigned count, unsigned sources, Precision precision,
                                        bool is_far) {
  const Device& device = context.device();
  if (precision == Precision::float64 && !device.has_float64) throw Error(lack_of_float64(device));
  if (device.kind == DeviceKind::cpu) return cpu::make_pair_sums(context, count, sources, precision);
  // Computing each pair once halves the work, which outweighs a few tracers.
  if (device.kind == DeviceKind::cuda && sources > count / 2)
    return cuda::make_pair_sums(context, count, precision, is_far);
  return make_tiled_pair_sums(context, count, sources, precision);
}

class DirectTerm final : public ForceTerm {
 public:
  DirectTerm(Store& store, Precision precision)
      : store_(store),
        context_(store.context()),
        sources_(std::max(put_massive_first(), 1U)),
        precision_(precision),
        few_(store, precision == Precision::float64, sources_) {
    make_sums(false);
  }

  void evaluate(const FieldRequest& request, bool adds) override {
    if (few_.evaluate(request, adds)) return;
    if ((request.changeover > 0) != is_far_) make_sums(!is_far_);
    context_.run(kernels::list_points, sums_->padded_count(), store_[kPositionAndMass], order_, store_.row_of_body(),
                 store_.size(), to_kernel(request.frame), float32_points_, float64_points_);
    const PartialSums sums =
        sums_->sum(float64_points_.size() > 0 ? static_cast<void*>(float64_points_.data()) : float32_points_.data(),
                   list_softs(request), request);
    context_.run(kernels::add_bands, store_.size(), sums.in_float32, sums.in_float64, sums.bands, sums_->padded_count(),
                 request.is_acceleration(), request.scale_from(request.frame.length), order_, store_.row_of_body(),
                 field_arguments(store_, request.active, adds));
    context_.end_phase(request.profile, "pairs");
  }

  [[nodiscard]] double energy_share() const override { return 0.5; }

 private:
  void make_sums(bool is_far) {
    context_.wait();
    sums_ = pair_sums_for(context_, store_.size(), sources_, precision_, is_far);
    if (precision_ == Precision::float32) {
      float32_points_ = {context_, sums_->padded_count()};
    } else {
      float64_points_ = {context_, sums_->padded_count()};
    }
    if (store_[kSoftening] != nullptr) softs_ = {context_, sums_->padded_count()};
    is_far_ = is_far;
  }

  const void* list_softs(const FieldRequest& request) {
    const bool in_float64 = float64_points_.size() > 0;
    context_.run(kernels::list_softs, softs_.size(), store_[kSoftening], order_, store_.row_of_body(), store_.size(),
                 1 / request.frame.length,
                 in_float64 ? Softening<double>::of(0).squared : Softening<float>::of(0).squared,
                 in_float64 ? nullptr : reinterpret_cast<float*>(softs_.data()), softs_);
    return softs_.data();
  }

  /// Returns how many there are.
  unsigned put_massive_first() {
    const Array<unsigned> ranks(context_, store_.size() + 1);
    context_.run(kernels::mark_massive, ranks.size(), store_[kPositionAndMass], store_.row_of_body(), ranks);
    context_.scan(ranks.data(), store_.size() + 1);
    const unsigned massive = context_.download(ranks.data(), store_.size());
    if (massive == store_.size()) return massive;
    order_ = {context_, store_.size()};
    context_.run(kernels::order_by_mass, store_.size(), ranks, order_);
    context_.wait();
    return massive;
  }

  Store& store_;
  Context& context_;
  Array<unsigned> order_;
  unsigned sources_;
  Precision precision_;
  bool is_far_ = false;
  std::unique_ptr<PairSums> sums_;
  FewTargets few_;
  Array<kernels::Quad> float32_points_;
  Array<kernels::Body> float64_points_;
  Array<double> softs_;  // or floats
};

/// For systems too small to be worth sharing: every rank sums all pairs.
class SharedDirectTerm final : public ForceTerm {
 public:
  SharedDirectTerm(Store& store, Tree& tree, Precision precision)
      : store_(store), ghosts_(store, tree), precision_(precision) {}

  void evaluate(const FieldRequest& request, bool adds) override {
    if (request.work != nullptr) *request.work = store_.size();
    const Ghosts::Visit visit = ghosts_.invite_all(request);
    if (store_.size() == 0) return;
    DirectTerm all(store_, precision_);
    all.evaluate(ghosts_.for_own_bodies(request), adds);
    store_.context().wait();
  }

  [[nodiscard]] double energy_share() const override { return 0.5; }

 private:
  Store& store_;
  Ghosts ghosts_;
  Precision precision_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_direct_term(Store& store, Tree& tree, const ForceMethod& method) {
  if (store.ranks().are_several()) return std::make_unique<SharedDirectTerm>(store, tree, method.precision);
  return std::make_unique<DirectTerm>(store, method.precision);
}

}  // namespace virial
