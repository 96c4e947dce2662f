#pragma once

#include "sim/engine/updater.hpp"
#include "sim/modules/sph/gas_clock.inl"
#include "sim/modules/sph/gas_columns.hpp"

namespace virial {

/// The gas's part in a step: Courant's limit, the energy's kicks, and the waking of neighbours.
std::unique_ptr<Updater> make_gas_steps(Store& store);

/// Where a step has got to.
class GasMoment {
 public:
  GasMoment() = default;
  GasMoment(FieldRequest start, double dt) : request_(std::move(start)), dt_(dt) {}

  /// For GAS_STEP_PARAMETERS.
  auto arguments(const Store& store, const Substep& substep) {
    return std::tuple(clock_at(substep), store[kGas], store[kGasTiming], store[kPositionAndMass], store[kSoftening]);
  }
  /// The step's first, with the expansion of the last substep.
  [[nodiscard]] const FieldRequest& request() const { return request_; }

 private:
  kernels::GasClock clock_at(const Substep& substep);

  FieldRequest request_;
  double dt_ = 0;
};

}  // namespace virial
