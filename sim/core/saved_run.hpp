#pragma once

#include "sim/core/frame.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// What a run needs besides its bodies to go on exactly as if it had never stopped.
struct SavedRun {
  Physics physics;
  Frame frame;
  double time_remainder = 0;
};

}  // namespace virial
