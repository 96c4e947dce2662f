#pragma once

#include "app/commands/commands.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// Steps to the end that `options` name, and writes the series of --every. A run that is interrupted or fails saves
/// its last whole step, or its last checkpoint if the device is lost, and never under the finished run's name.
void advance_or_save(Run& run, const CommandOptions& options, const std::stop_token& stop);

}  // namespace virial::app
