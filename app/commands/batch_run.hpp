#pragma once

#include "app/commands/commands.hpp"
#include "app/commands/energy_watch.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// Steps to the end that `options` name, and writes the series of --every. A run that is interrupted or fails saves
/// its last whole step, or its last checkpoint if the device is lost, and never under the finished run's name.
EnergyWatch advance_or_save(Run& run, const CommandOptions& options, const std::stop_token& stop);

/// Where a run that was to end in `output` goes if it ends early. An earlier file there is set aside.
std::filesystem::path make_way_for_last_good(const std::filesystem::path& output);

}  // namespace virial::app
