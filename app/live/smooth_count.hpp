#pragma once

#include "sim/scene/scene.hpp"

namespace virial::app {

/// Gives a built-in scene without a count as many bodies as run smoothly, found by timing a few small runs.
RunSpec with_smooth_count(RunSpec spec);

}  // namespace virial::app
