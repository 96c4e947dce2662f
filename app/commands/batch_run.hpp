#pragma once

#include "app/commands/commands.hpp"
#include "app/measure/energy_watch.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// Turns the plan's end into `until`, if it is a time, and points the steps toward it.
void settle_end(Run& run, CommandOptions& plan);

/// One step of a plan that began at the time `start`. Returns the share that is done.
double step_by_plan(Run& run, const CommandOptions& plan, double start, const std::stop_token& stop);
inline bool is_done(const Run& run, const CommandOptions& plan) {
  return run.simulation().time() == plan.until || run.steps() == plan.steps;
}

/// Steps to the end that `options` name, and writes the series of --every and the logs. A run that is interrupted or
/// fails saves its last whole step, or its last checkpoint if the device is lost, and never under the finished run's
/// name.
EnergyWatch advance_or_save(Run& run, const CommandOptions& options, const std::stop_token& stop);

/// Where a run that was to end in `output` goes if it ends early. An earlier file there is set aside.
std::filesystem::path make_way_for_last_good(const std::filesystem::path& output, const Ranks& ranks);

}  // namespace virial::app
