#pragma once

#include <variant>
#include <vector>

#include "sim/scene/description.hpp"

namespace virial::app {

/// What the window showed at one moment.
struct ViewSample {
  std::uint64_t step = 0;
  double waited = 0;  ///< seconds on the wall since the sample before
  bool held = false;  ///< the run stood still meanwhile
  Pose pose;
  Look look;
  double seconds = 0;  ///< on the scene's clock
};

/// All that happened in a live run, in the order that it was noted.
using Journal = std::vector<std::variant<Event, ViewSample>>;

/// A scene that replays the journal from `start`, up to `last_step` and at the pace that it was watched at.
Description as_take(Description start, Journal journal, std::uint64_t last_step);

}  // namespace virial::app
