#include "sim/integrate/force_calculator.hpp"

#include <algorithm>
#include <bit>

#include "common/errors.hpp"
#include "sim/core/extent.hpp"
#include "sim/devices.hpp"
#include "sim/engine/step_kernels.inl"
#include "sim/integrate/foreign_kernels_float64.inl"
#include "sim/modules/gravity/gravity.hpp"
#include "sim/modules/modules.hpp"

namespace virial {
namespace {

std::unique_ptr<Context> context_with_room(const Device& device, std::size_t count, int threads) {
  if (count == 0 || count > kMaxBodies) throw UsageError("there must be from 1 to 1,000,000,000 bodies");
  if (!device.has_float64) throw Error(lack_of_float64(device));
  require_room(device, count);
  return make_context(device, threads);
}

}  // namespace

ForceCalculator::ForceCalculator(const Device& device, std::size_t count, int threads)
    : engine_(context_with_room(device, count, threads), static_cast<unsigned>(count), {},
              terms_of({gravity_module()})) {}

void ForceCalculator::compute(const Gravity& gravity, const ForeignArray& mass, const ForeignArray& position,
                              void* accelerations, void* potentials, const std::stop_token& stop) {
  if (gravity.is_periodic() || gravity.has_gas() || gravity.has_fields() || gravity.method.own_softening)
    throw UsageError("device arrays take plain gravity with one softening");
  Store& store = engine_.store();
  const std::size_t count = store.size();
  const std::size_t sharers =
      std::bit_floor(std::clamp<std::size_t>(count / 16, 1, context().device().is_gpu ? 1U << 20U : 256));
  totals_.fit(context(), 2 * sharers);
  engine_.note_moves();
  context().run(kernels::take_foreign, {sharers, 1}, store.size(), static_cast<const float*>(mass.data),
                mass.is_float64, mass.row_stride, static_cast<const float*>(position.data), position.is_float64,
                position.row_stride, position.column_stride, store.row_of_body(), store[kPositionAndMass], totals_);
  for (std::size_t half = sharers / 2; half > 0; half /= 2) context().run(kernels::fold_totals, 2 * half, totals_);
  const double total_mass = context().download(totals_.data(), 0);
  const double massive = context().download(totals_.data(), 1);
  if (massive < 0) throw UsageError("a body has a negative mass or a value that is not finite");

  // A GPU would wait milliseconds for the ranking of as large a sample as fit_frame() takes.
  constexpr std::size_t kQuickSamples = 1021;
  std::vector<std::uint32_t> sample(count <= Extent::kMostSamples ? count : kQuickSamples);
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = i * count / sample.size();
  const Extent extent(engine_.transfer().read(Vectors::positions, 1, sample));
  const FieldRequest request{
      .gravity = gravity,
      .frame = {extent.centre(), {}, power_of_two_above(extent.radius(0.5)), power_of_two_above(total_mass)},
      .stop = stop};

  // Direct sums remember which bodies have mass.
  const ForceMethod method =
      choose_solver(gravity.method, context().device(), count, static_cast<std::size_t>(massive));
  if (method != method_ || method.solver == Solver::direct) engine_.use(method);
  method_ = method;
  engine_.evaluate_both(request);
  context().run(kernels::give_foreign, count, store.row_of_body(), field_arguments(store), request.unit(),
                request.for_quantity(Quantity::potential).unit(), position.is_float64,
                static_cast<float*>(accelerations), static_cast<float*>(potentials));
  context().wait();
}

}  // namespace virial
