// A scene has three clocks. The run has its time and its steps. The scene's own clock gains a sixtieth of a second in
// `steps_per_frame` steps, and times its keys. The film's runs at the pace that the scene asks for.
#pragma once

#include "sim/scene/description.hpp"

namespace virial {

/// The window shows this many frames in a second of the scene's clock, each `steps_per_frame` steps on.
inline constexpr double kFramesPerSecond = 60;

/// On the scene's clock, after the holds at that step. `events` are in the order of their steps.
double seconds_at_step(std::span<const Event> events, int steps_per_frame, std::uint64_t step);
/// The nearest.
std::uint64_t step_at_seconds(std::span<const Event> events, int steps_per_frame, double seconds);

/// Between the scene's clock and the film's. The inverse of the speed changes evenly from key to key.
class Pace {
 public:
  explicit Pace(std::span<const PaceKey> keys, double speed = 1) : keys_(keys), speed_(speed) {}

  [[nodiscard]] double speed_at(double seconds) const;
  /// Both count from zero on the scene's clock.
  [[nodiscard]] double film_seconds(double seconds) const;
  [[nodiscard]] double scene_seconds(double film) const;

 private:
  std::span<const PaceKey> keys_;
  double speed_;
};

}  // namespace virial
