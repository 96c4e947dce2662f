#pragma once

#include "sim/scene/run.hpp"

namespace virial::app {

/// Follows a run's energy, to warn when the steps have spoilt it. What events add to it does not count.
class EnergyWatch {
 public:
  struct Verdict {
    double energy_error = 0;  ///< summed over the stretches between events
    std::vector<std::string> warnings;
  };

  /// Measures the start, unless that has been done.
  void start(Run& run, const std::stop_token& stop);
  /// Both measure where that is needed.
  void apply_due_event(Run& run, const std::stop_token& stop);
  void apply_due_events(Run& run, const std::stop_token& stop);

  /// Makes a change of the forces or the bodies, whose work does not count.
  void allow(Run& run, const std::function<void()>& change, const std::stop_token& stop);

  /// `end` is the simulation's diagnostics now.
  [[nodiscard]] Verdict judge(Simulation& simulation, const Diagnostics& end) const;

  /// Before any event.
  [[nodiscard]] const Diagnostics& first() const { return first_; }
  /// What the measuring took.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  /// Of the stretches so far.
  struct Drift {
    double error = 0;
    double judged = 0;  // as that, but never against a total that happens to be near zero
  };

  [[nodiscard]] Drift drift_until(const Simulation& simulation, const Diagnostics& end) const;
  [[nodiscard]] std::string remedy_for(const Simulation& simulation) const;

  std::optional<Diagnostics> baseline_;
  std::uint64_t baseline_step_ = 0;
  bool has_started_ = false;
  Diagnostics first_;
  Drift earlier_;
  std::optional<double> suggested_dt_;
  double seconds_ = 0;
};

}  // namespace virial::app
