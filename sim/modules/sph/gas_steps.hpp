#pragma once

#include "sim/engine/engine.hpp"
#include "sim/modules/sph/fluids.hpp"

namespace virial {

/// The gas's own steps, within those of gravity.
std::unique_ptr<Updater> make_gas_steps(Engine& engine, bool has_matter);

/// An updater that has a part in them. It queues kernels for the fluids that are due, and must not wait.
class GasProcess : public Updater {
 public:
  virtual void before_forces(const Fluids& fluids) = 0;
  virtual void after_forces(const Fluids& fluids) = 0;
};

/// An updater that gives the fluids their kernels::Matter. It must not wait either.
class EquationOfState : public Updater {
 public:
  /// For all fluids, once they are loaded.
  virtual void open(const Fluids& fluids, const FieldRequest& start) = 0;
  /// For those that are due, between their densities and their forces.
  virtual void find_pressures(const Fluids& fluids) = 0;
  /// Before they are unloaded.
  virtual void close(const Fluids& fluids) = 0;
};

}  // namespace virial
