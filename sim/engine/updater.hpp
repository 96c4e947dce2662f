#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/core/diagnostics.hpp"
#include "sim/core/field_request.hpp"

namespace virial {

/// Why a run's steps may not be right: the first of each kind.
using Warnings = std::map<std::string_view, std::string>;

/// A moment in a block step. Arrays are on the device, with an entry for each row.
struct Substep {
  unsigned now = 0;         ///< in ticks
  unsigned* due = nullptr;  ///< the ticks of the step that each body ends; null at the start, when all are due
  const unsigned* rungs = nullptr;
  unsigned* failed = nullptr;  ///< to raise if a value is not finite
  Expansion expansion;
};

/// Bodies that leave a run, and those that take over what they had. Places are the former ones, in rising order.
struct Removal {
  std::vector<std::uint32_t> lost;
  std::vector<std::uint32_t> changed;
  Bodies values;  ///< of the changed ones
};

/// What a module does in a step besides giving accelerations. No step depends on what an earlier one left in it. The
/// calls are listed in their order, and each goes to all updaters before the next.
class Updater {
 public:
  Updater() = default;
  Updater(const Updater&) = delete;
  Updater& operator=(const Updater&) = delete;
  virtual ~Updater() = default;

  /// `gains` are for the energy that it adds.
  virtual void open_step(const FieldRequest& /*start*/, double /*dt*/, Ledger& /*gains*/) {}

  /// Whether the next five must be called, for which leapfrog then takes substeps too.
  [[nodiscard]] virtual bool needs_substeps() const { return false; }
  /// Raises each due body's entry to the minimum rung that it may take.
  virtual void limit_step(const Substep& /*substep*/, unsigned* /*least_rungs*/) {}
  virtual void kick(const Substep& /*substep*/) {}
  /// After a drift. Returns how many more bodies it has made due.
  virtual unsigned wake(const Substep& /*substep*/) { return 0; }
  virtual void before_forces(const Substep& /*substep*/) {}
  virtual void after_forces(const Substep& /*substep*/) {}

  /// After a drift that ends the steps of all bodies.
  virtual void confine() {}
  /// The step is still open, and may yet fail.
  virtual void close_step(const FieldRequest& /*end*/, double /*dt*/, Ledger& /*gains*/) {}
  [[nodiscard]] virtual bool will_remove() const { return false; }
  /// Once it is committed.
  virtual std::optional<Removal> after_step(const FieldRequest& /*now*/, double /*dt*/, Warnings& /*warnings*/) {
    return {};
  }
};

}  // namespace virial
