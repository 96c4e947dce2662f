#pragma once

#include "sim/engine/engine.hpp"
#include "sim/modules/sph/fluids.hpp"

namespace virial {

/// The gas's own steps, within those of gravity.
std::unique_ptr<Updater> make_gas_steps(Engine& engine);

/// An updater that has a part in them. It queues kernels for the fluids that are due, and must not wait.
class GasProcess : public Updater {
 public:
  virtual void before_forces(const Fluids& fluids) = 0;
  virtual void after_forces(const Fluids& fluids) = 0;
};

}  // namespace virial
