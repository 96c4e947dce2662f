#pragma once

#include <functional>
#include <memory>
#include <span>

#include "sim/engine/updater.hpp"

namespace virial {

/// Hears, before each substep of a block step, what fraction of the step is done and what will be after it. It may read
/// the bodies' motion, and throw to give the step up.
using SubstepWatcher = std::function<void(double done, double next)>;

/// Who holds which bodies among several ranks.
struct Decomposition {
  std::vector<std::uint64_t> splitters;
  double work = 0;  ///< that this rank's last accelerations cost
};

struct Step {
  double dt = 0;
  std::uint64_t number = 0;
  /// For the accelerations when the step has gone on for some time.
  std::function<FieldRequest(double)> request_after;
  const FieldRequest& start;
  std::span<const std::unique_ptr<Updater>> updaters;
  const SubstepWatcher& watcher;
  Decomposition& decomposition;
  Ledger& gains;  ///< for the work of forces that only the stepper knows
};

/// An integrator. No step depends on what an earlier one left in it.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// While no step is open, so that rows may still move.
  virtual void prepare(const Step& /*step*/) {}
  /// Opens the step, unless an updater has. Returns false if it is known not to be finite.
  virtual bool advance(const Step& step) = 0;

  /// Why its steps so far may not be accurate, or empty.
  virtual std::string warning() { return {}; }
};

}  // namespace virial
