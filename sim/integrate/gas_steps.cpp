#include "sim/integrate/gas_steps.hpp"

#include "sim/forces/gas/sph.hpp"
#include "sim/integrate/gas_step_kernels.inl"

namespace virial {

GasSteps::GasSteps(Store& store)
    : store_(store), context_(store.context()), floors_(context_, store.size()), woken_(context_, 1) {}

auto GasSteps::arguments(unsigned now) const {
  const double speed = speed_unit_of(start_);
  const double tick = dt_ / kernels::kTicks;
  const kernels::GasClock clock{gas_scales(start_),
                                speed * speed,
                                start_.unit() * tick,
                                tick,
                                start_.gravity.constant > 0 ? 1 / start_.frame.mass : 0,
                                start_.gravity.softening,
                                static_cast<float>(std::abs(tick) * speed / start_.frame.length),
                                now};
  return std::tuple(clock, store_[kGas], store_[kGasRates]);
}

void GasSteps::open(const FieldRequest& start, double dt) {
  start_ = start;
  dt_ = dt;
  const kernels::Gas* before = store_[kGas];
  context_.copy_bytes(store_.open(kGas), before, sizeof(kernels::Gas) * store_.size());
}

const unsigned* GasSteps::find_levels(const unsigned* due) {
  context_.run(kernels::find_gas_levels, store_.size(), arguments(0), store_[kPositionAndMass], store_[kSoftening],
               field_arguments(store_, due), floors_);
  return floors_.data();
}

void GasSteps::kick(unsigned now, const unsigned* due, const unsigned* levels, unsigned* failed) {
  context_.run(kernels::kick_gas, store_.size(), arguments(now), due, levels, failed);
}

unsigned GasSteps::wake(unsigned now, const unsigned* levels, unsigned* due) {
  context_.zero_words(woken_.data(), 1);
  context_.run(kernels::wake_gas, store_.size(), arguments(now), store_[kPositionAndMass], store_[kVelocity],
               store_[kNarrowField], reinterpret_cast<double*>(store_[kWideField]), levels, due, woken_);
  return context_.download(woken_.data());
}

}  // namespace virial
