#pragma once

#include "sim/scene/scene.hpp"

namespace virial::app {

/// Gives a built-in scene without a count as many bodies as run smoothly, found by timing a few small runs.
RunSpec with_smooth_count(RunSpec spec);

/// The spiral with gas in place of the usual scene, on a GPU that runs enough of it smoothly to show its lanes.
RunSpec with_finest_scene(const RunSpec& spec);

}  // namespace virial::app
