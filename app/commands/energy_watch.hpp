#pragma once

#include "sim/scene/run.hpp"

namespace virial::app {

/// Follows a batch run's energy, to warn when the steps have spoilt it. New forces or bodies start the count again.
class EnergyWatch {
 public:
  /// Applies the events that are due, and measures where that is needed.
  void apply_due_events(Run& run, const std::stop_token& stop);
  /// Tells the user what to do, if the energy has strayed.
  void judge(Simulation& simulation, const Diagnostics& end) const;

  /// Before any event.
  [[nodiscard]] const Diagnostics& first() const { return first_; }
  /// What the measuring took.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  void restart(Simulation& simulation, const std::stop_token& stop);

  Diagnostics first_;
  std::optional<Diagnostics> baseline_;
  std::optional<double> suggested_dt_;
  std::size_t count_ = 0;
  double seconds_ = 0;
};

}  // namespace virial::app
