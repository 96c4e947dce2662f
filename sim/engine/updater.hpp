#pragma once

#include <map>
#include <optional>
#include <string>

#include "sim/core/diagnostics.hpp"
#include "sim/core/field_request.hpp"

namespace virial {

/// Why a run's steps may not be right: the first of each kind.
using Warnings = std::map<std::string_view, std::string>;

struct Step;

/// A moment in a block step at which all bodies have been drifted. Arrays are on the device, with an entry for each
/// row.
struct Substep {
  unsigned now = 0;               ///< in ticks
  const unsigned* due = nullptr;  ///< the ticks of the step that each body ends; null at the start, when all are due
  unsigned* rungs = nullptr;      ///< as ticks.inl describes them
  unsigned* failed = nullptr;     ///< to raise if a value is not finite
  bool has_point_mass = false;    ///< a body that outweighs the rest, unless all share one rung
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

  /// Between steps: finds afresh what its columns keep from step to step, and opens them.
  virtual void settle(const FieldRequest& /*now*/) {}

  /// `gains` are for the energy that it adds.
  virtual void open_step(const FieldRequest& /*start*/, double /*dt*/, Ledger& /*gains*/) {}

  /// Whether it takes steps of its own between the stepper's kicks. The next three are then called, by leapfrog too.
  [[nodiscard]] virtual bool has_substeps() const { return false; }
  /// Before a kick: gives the due bodies the minimum rungs that they may take.
  virtual void limit_step(const Substep& /*substep*/) {}
  /// After it: the deepest rung of its own steps.
  virtual unsigned deepest_rung(const Substep& /*substep*/) { return 0; }
  /// Takes its steps that end by the tick `until`, to which the stepper then drifts all bodies. Where it changes a
  /// velocity, it must change the position so that this drift still ends rightly.
  virtual void advance(const Step& /*step*/, const Substep& /*from*/, unsigned /*until*/) {}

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
