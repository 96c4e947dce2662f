#pragma once

#include "sim/scene/scene.hpp"

namespace virial::app {

/// How many bodies the run's device can step in `step_seconds`, found by timing a few small runs.
std::size_t find_smooth_count(const RunSpec& spec, double step_seconds);

/// To two significant digits, as a person would choose a count.
std::size_t round_count(double count);

}  // namespace virial::app
