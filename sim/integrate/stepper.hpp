#pragma once

#include <functional>
#include <string>

#include "sim/core/field_request.hpp"

namespace virial {

/// Hears, before each substep of a block step, what share of the step is done and what will be after it. It may read
/// the bodies' motion, and throw to give the step up.
using SubstepWatcher = std::function<void(double done, double next)>;

/// An integrator with memory of its own on the device. No step depends on what an earlier one left there.
class Stepper {
 public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// For the accelerations when the step has gone on for some time.
  using RequestAfter = std::function<FieldRequest(double)>;

  /// Opens a step. Returns false if it is known not to be finite.
  virtual bool step(const RequestAfter& request_after, double dt, const SubstepWatcher& watcher) = 0;

  /// The energy that gas has lost in the open step.
  virtual double radiated() { return 0; }

  /// Why its steps so far may not be accurate, or empty.
  virtual std::string warning() = 0;
};

}  // namespace virial
