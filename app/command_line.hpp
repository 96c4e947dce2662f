#pragma once

#include <string>
#include <vector>
#include "app/commands/commands.hpp"

namespace virial::app {

struct FlagHelp {
  std::vector<std::string> names;  ///< with their dashes, or SOURCE
  std::string value;               ///< like N or a|b; empty for a switch
  std::string text;
};

struct CommandHelp {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<FlagHelp> flags;
};

/// What --help says of the program itself, and then of each command.
std::vector<CommandHelp> command_help();

struct Request {
  RunSpec spec;
  CommandOptions options;
};

/// What the words after the program's name ask for. Throws UsageError.
Request read_request(std::vector<std::string> words);

/// Runs the command that the arguments name. Returns the exit status: 0 done, 1 failed, 2 wrong usage.
int run_command_line(int argc, const char* const* argv, const Ranks& ranks = {});

}  // namespace virial::app
