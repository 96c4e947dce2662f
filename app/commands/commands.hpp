// One function for each command. They print their results, and throw when they fail.
#pragma once

#include <functional>

#include "app/start/options.hpp"

namespace virial::app {

/// Until the user closes it, or `goes_on` says no.
void show_window(const RunSpec& spec, const CommandOptions& options, const std::function<bool()>& goes_on);

void open_window(const RunSpec& spec, const CommandOptions& options);
void record(const RunSpec& spec, const CommandOptions& options);
void run(const RunSpec& spec, const CommandOptions& options);
void forces(const RunSpec& spec, const CommandOptions& options);
void info(const RunSpec& spec, const CommandOptions& options);
void bench(const RunSpec& spec, const CommandOptions& options);
void devices(const RunSpec& spec, const CommandOptions& options);
void settings(const RunSpec& spec, const CommandOptions& options);
void scenes(const RunSpec& spec, const CommandOptions& options);

}  // namespace virial::app
