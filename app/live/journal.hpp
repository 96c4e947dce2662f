#pragma once

#include <variant>
#include <vector>

#include "app/live/staging.hpp"

namespace virial::app {

/// What the window showed at one moment.
struct ViewSample {
  std::uint64_t step = 0;
  double waited = 0;  ///< seconds on the wall since the sample before
  bool held = false;  ///< the run stood still meanwhile
  Pose pose;
  Look look;
  double seconds = 0;       ///< on the scene's clock
  bool is_on_path = false;  ///< the camera kept to its keyframes
  double speed = 1;         ///< that the user chose, on top of the scene's pace
};

/// All that happened in a live run, in the order that it was noted.
using Journal = std::vector<std::variant<Event, ViewSample>>;

/// A scene that replays the journal from `start`, up to `last_step` and at the pace that was asked for, whether or
/// not the machine kept up.
Description as_take(Description start, Journal journal, std::uint64_t last_step);

}  // namespace virial::app
