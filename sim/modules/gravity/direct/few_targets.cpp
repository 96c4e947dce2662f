#include "sim/modules/gravity/direct/few_targets.hpp"

#include <bit>

#include "sim/core/point.hpp"
#include "sim/modules/gravity/direct/few_target_kernels.inl"
#include "sim/modules/gravity/direct/few_target_kernels_float64.inl"
#include "sim/state/columns.hpp"

namespace virial {

FewTargets::FewTargets(Store& store, bool in_float64, std::size_t pairs)
    : store_(store), in_float64_(in_float64), most_(std::min<std::size_t>(pairs / 10, 4096)) {
  // All goes in one launch, which must stay short on a small GPU too.
  const std::size_t most_pairs = std::size_t{in_float64 ? 20'000'000U : 500'000'000U} * store.context().units();
  if (store.context().device().is_gpu) most_ = std::min<std::size_t>(most_, most_pairs / store.size());
}

bool FewTargets::evaluate(const FieldRequest& request, bool adds) {
  const unsigned targets = request.active_count;
  if (request.active == nullptr || !request.is_acceleration() || targets == 0 || targets > most_) return false;
  Context& context = store_.context();
  const unsigned most_bands = context.device().is_gpu ? (1U << 19U) / targets : 1024;
  const unsigned bands = std::bit_floor(std::clamp(store_.size() / 256, 1U, most_bands));
  count_.fit(context, 1);
  rows_.fit(context, most_);
  parts_.fit(context, std::size_t{3} * bands * targets);
  auto* parts = reinterpret_cast<kernels::Vector*>(parts_.data());
  context.zero_words(count_.data(), 1);
  context.run(kernels::list_active, store_.size(), request.active, count_, rows_);

  const double softening = store_[kSoftening] != nullptr ? 0 : request.gravity.softening / request.frame.length;
  const kernels::FewTargetsPass pass{
      to_kernel(request.frame),
      in_float64_ ? Softening<double>::of(softening).squared : Softening<float>::of(softening).squared, targets,
      store_.size(), bands};
  const Items items(std::size_t{bands} * targets, 32);
  const auto arguments =
      std::tuple(store_[kPositionAndMass], store_[kSoftening], store_.row_of_body(), rows_.data(), pass, parts);
  in_float64_ ? context.run(kernels::acceleration_few_in_float64, items, arguments)
              : context.run(kernels::acceleration_few_in_float32, items, arguments);
  for (unsigned left = bands; left > 1;) {
    const unsigned groups = std::min(left, 64U);
    left /= groups;
    context.run(kernels::fold_bands, std::size_t{left} * targets, parts, groups);
  }
  context.run(kernels::give_few, targets, parts, rows_, request.scale_from(request.frame.length),
              field_arguments(store_, nullptr, adds));
  context.end_phase(request.profile, "few targets");
  return true;
}

}  // namespace virial
