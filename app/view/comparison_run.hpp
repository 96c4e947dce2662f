#pragma once

#include "app/start/start_run.hpp"
#include "app/view/instant.hpp"

namespace virial::app {

/// The second run of a comparison. It has no events of its own: it meets the first's, at the same time.
class ComparisonRun {
 public:
  /// Unset unless the scene has a comparison.
  static std::optional<ComparisonRun> of(const Start& first, const std::string& source);

  /// After the first has met it. What the two differ in stays different.
  void apply(Event event, const Run& first);
  /// Takes every whole step up to the first's time.
  void catch_up(const Run& first, const std::stop_token& stop = {});
  void restore(const Checkpoint& state, const std::optional<Device>& elsewhere);
  std::shared_ptr<const Instant> capture(float* vertices, Extras extras);

  Run& run() { return run_; }
  [[nodiscard]] const std::shared_ptr<const Appearance>& appearance() const { return appearance_; }

 private:
  ComparisonRun(const Scene& scene, const Start& first);

  Run run_;
  PhysicsChoices own_;
  double step_ratio_;
  std::shared_ptr<const Appearance> appearance_;
  Observer observer_;
};

}  // namespace virial::app
