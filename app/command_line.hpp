#pragma once

namespace virial::app {

/// Runs the command that the arguments name. Returns the exit status: 0 done, 1 failed, 2 wrong usage.
int run_command_line(int argc, const char* const* argv);

}  // namespace virial::app
