// Writes the man page, the bash completion and the manual's tables of flags and keys from the program's own help, so
// that they cannot drift from it.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <regex>
#include <span>

#include "app/command_line.hpp"
#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/modules/all_settings.hpp"
#include "sim/scene/key_help.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial {
namespace {

using app::CommandHelp;
using app::FlagHelp;

/// As roff must have it, to show dashes and quotes that can be pasted into a shell.
std::string roff(const std::string& text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) escaped += c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  return escaped;
}

bool is_among(const FlagHelp& flag, std::span<const FlagHelp> flags) {
  return std::ranges::any_of(
      flags, [&](const FlagHelp& other) { return other.names == flag.names && other.text == flag.text; });
}

std::string markdown_page(std::span<const CommandHelp> commands) {
  std::string page = R"(# Commands and flags

This page is made from the program's own help, which `virial COMMAND --help` prints. [usage.md](usage.md) shows how the
commands are used. Every command that takes a SOURCE also takes the window's flags for the physics and the simulation.
)";
  const auto is_setting = [](const FlagHelp& flag) {
    return std::ranges::any_of(all_settings(),
                               [&](const auto* setting) { return "--" + setting->flag() == flag.names[0]; });
  };
  for (const CommandHelp& command : commands) {
    const bool is_window = &command == commands.data();
    page += is_window ? "\n## The window\n\nEach [setting of the physics](settings.md) has a flag as well.\n"
                      : fmt::format("\n## {}\n\n{}.\n", command.name, command.summary);
    std::string rows;
    for (const FlagHelp& flag : command.flags) {
      if (is_setting(flag) || (!is_window && is_among(flag, commands[0].flags))) continue;
      const std::string value = std::regex_replace(flag.value, std::regex("\\|"), "`, `");
      rows += fmt::format("| `{}` | {} | {} |\n", fmt::join(flag.names, "`, `"),
                          value.empty() ? "" : fmt::format("`{}`", value), flag.text);
    }
    if (!rows.empty()) page += "\n| Flag | Value | Meaning |\n|---|---|---|\n" + rows;
  }
  return page;
}

/// The page, with a new table under each line like "<!-- keys: camera -->".
std::string with_key_tables(const char* path) {
  const std::regex mark("<!-- keys: (.+) -->");
  std::ifstream lines(path);
  std::string page;
  bool is_replaced = false;
  for (std::string line; std::getline(lines, line);) {
    if (is_replaced && line.starts_with('|')) continue;
    page += line + '\n';
    std::smatch match;
    is_replaced = std::regex_match(line, match, mark);
    if (is_replaced) page += keys_as_markdown(match.str(1));
  }
  return page;
}

std::string man_page(std::span<const CommandHelp> commands) {
  std::string page = R"(.TH VIRIAL 1 "" "Virial )" VIRIAL_VERSION R"("
.nh
.ad l
.SH NAME
virial \- interactive gravitational N-body simulator
.SH SYNOPSIS
.B virial
.RI [ COMMAND "] [" SOURCE "] [" OPTIONS ]
.SH DESCRIPTION
Virial simulates stars and galaxies on a GPU or the CPU, shows them in a window, and records films.
In the window, F1 lists the keys. Each command that takes a SOURCE also takes the window's options for the simulation.
)";
  const std::vector<FlagHelp>& common = commands[0].flags;
  for (const CommandHelp& command : commands) {
    page += &command == commands.data() ? ".SH OPTIONS\n"
                                        : fmt::format(".SS virial {}\n{}.\n", command.name, roff(command.summary));
    for (const FlagHelp& flag : command.flags) {
      if (&command != commands.data() && is_among(flag, common)) continue;
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(fmt::format("{}", fmt::join(flag.names, ", "))),
                          roff(flag.value), roff(flag.text));
    }
    page += fmt::format(".PP\n.nf\n{}\n.fi\n", roff(command.examples.substr(command.examples.find("Examples:"))));
    if (&command == commands.data()) page += ".SH COMMANDS\n";
  }
  page += ".SH SCENES\n";
  for (const BuiltInScene& scene : built_in_scenes()) {
    page += fmt::format(".TP\n.B {}\n{}\n", roff(scene.name), roff(scene.description.title));
  }
  return page + R"(.SH EXIT STATUS
0 when done, 1 on failure and 2 for wrong usage.
.SH FILES
.TP
.I ~/.config/virial/settings.toml
The window's settings.
.SH SEE ALSO
The full manual starts at README.md in
.IR share/doc/virial ,
below the installation's prefix.
)";
}

/// What may follow a flag: its choices, nothing where it is a number, or files.
std::string bash_case_for(const FlagHelp& flag) {
  std::string choices = flag.value;
  std::ranges::replace(choices, '|', ' ');
  while (choices.find("[:I]") != std::string::npos) choices.erase(choices.find("[:I]"), 4);
  const char* format = flag.value.starts_with("FILE")              ? "      {}) words= ;;\n"
                       : flag.value.find('|') != std::string::npos ? "      {}) words='{}' files= ;;\n"
                                                                   : "      {}) words= files= ;;\n";
  return fmt::format(fmt::runtime(format), fmt::join(flag.names, "|"), choices);
}

std::string bash_completion(std::span<const CommandHelp> commands) {
  std::string scenes;
  for (const BuiltInScene& scene : built_in_scenes()) scenes += scene.name + ' ';
  std::string names;
  std::string cases;
  for (const CommandHelp& command : commands) {
    const bool is_window = &command == commands.data();
    std::string flags;
    std::string values;
    for (const FlagHelp& flag : command.flags) {
      if (!flag.names[0].starts_with('-')) continue;
      flags += fmt::format("{} ", fmt::join(flag.names, " "));
      if (!flag.value.empty()) values += bash_case_for(flag);
    }
    if (!is_window) names += command.name + ' ';
    cases.insert(0, fmt::format("  {})\n    [[ $2 != -* ]] || words='{}'\n    case $3 in\n{}    esac ;;\n",
                                is_window ? "*" : command.name, flags, values));
  }
  return fmt::format(R"sh(# shellcheck shell=bash disable=SC1007
_virial() {{
  local words='{}' files=yes
  ((COMP_CWORD > 1)) || words+='{}'
  case ${{COMP_WORDS[1]}} in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2"; [[ -z $files ]] || compgen -f -- "$2")
}}
complete -o filenames -F _virial virial
)sh",
                     scenes, names, cases);
}

void write(const char* path, const std::string& text) {
  OutputFile file(path);
  file.write(text);
  file.commit();
}

}  // namespace
}  // namespace virial

int main(int argc, char** argv) try {
  if (argc != 2) throw virial::UsageError("usage: write_manual docs/scenes.md");
  const std::vector<virial::app::CommandHelp> commands = virial::app::command_help();
  virial::write("virial.1", virial::man_page(commands));
  virial::write("virial.bash", virial::bash_completion(commands));
  virial::write("commands.md", virial::markdown_page(commands));
  virial::write("scenes.md", virial::with_key_tables(argv[1]));
} catch (const std::exception& failure) {
  static_cast<void>(std::fprintf(stderr, "%s\n", failure.what()));
  return 1;
}
