#include "sim/integrate/gas_steps.hpp"

#include <algorithm>
#include <numeric>

#include "sim/forces/gas/gas_columns.hpp"
#include "sim/integrate/gas_step_kernels.inl"

namespace virial {

GasSteps::GasSteps(Store& store)
    : store_(store),
      context_(store.context()),
      floors_(context_, store.size()),
      woken_(context_, 1),
      totals_(context_, std::clamp(store.size() / 256, 1U, 8192U)) {}

auto GasSteps::arguments(unsigned now) const {
  const double speed = start_.speed_unit();
  const double tick = dt_ / kernels::kTicks;
  const kernels::GasClock clock{
      gas_scales(start_),
      star_rule(start_),
      speed * speed,
      start_.unit() * tick * start_.expansion.kick(),
      tick * start_.expansion.drift(),
      start_.time + tick * now,
      start_.gravity.softening,
      static_cast<float>(std::abs(tick) * start_.expansion.conformal() * speed / start_.frame.length),
      now};
  return std::tuple(clock, store_[kGas], store_[kGasTiming], store_[kPositionAndMass], store_[kSoftening]);
}

void GasSteps::open(const FieldRequest& start, double dt) {
  start_ = start;
  dt_ = dt;
  store_.open_copy(kGas);
}

const unsigned* GasSteps::find_levels(unsigned now, const unsigned* due) {
  if (start_.gravity.forms_stars() && due != nullptr)
    context_.run(kernels::cool_and_feed_back, store_.size(), arguments(now), due, store_[kBodyOfRow]);
  context_.run(kernels::find_gas_levels, store_.size(), arguments(now), field_arguments(store_, due), floors_);
  return floors_.data();
}

void GasSteps::kick(unsigned now, const unsigned* due, const unsigned* levels, unsigned* failed) {
  context_.run(kernels::kick_gas, store_.size(), arguments(now), due, levels, failed);
}

unsigned GasSteps::wake(unsigned now, const Expansion& expansion, const unsigned* levels, unsigned* due) {
  start_.expansion = expansion;
  context_.zero_words(woken_.data(), 1);
  context_.run(kernels::wake_gas, store_.size(), arguments(now), store_[kVelocity], store_[kNarrowField],
               reinterpret_cast<double*>(store_[kWideField]), levels, due, woken_);
  if (start_.gravity.forms_stars())
    context_.run(kernels::form_stars, store_.size(), arguments(now), due, store_[kBodyOfRow]);
  return context_.download(woken_.data());
}

double GasSteps::radiated() {
  if (start_.gravity.method.gas == GasModel::adiabatic) return 0;
  context_.run(kernels::sum_radiated, {totals_.size(), 16}, arguments(0), store_.size(), totals_);
  const std::vector<double> totals = context_.downloaded(totals_);
  return std::reduce(totals.begin(), totals.end());
}

}  // namespace virial
