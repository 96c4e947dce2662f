#include <fmt/format.h>

#include <regex>

#include "app/commands/commands.hpp"
#include "app/commands/interrupt.hpp"
#include "app/live/smooth_count.hpp"
#include "app/start/start_run.hpp"
#include "app/window/window.hpp"
#include "common/errors.hpp"

namespace virial::app {
namespace {

std::string quoted_for_shell(const std::string& word) {
  if (std::regex_match(word, std::regex(R"([\w./+-]+)"))) return word;
  return fmt::format("'{}'", std::regex_replace(word, std::regex("'"), R"('\'')"));
}

}  // namespace

void show_window(const RunSpec& spec, const CommandOptions& options, const std::function<bool()>& goes_on) {
  for (const std::string& source : options.playlist)
    describe({.source = source});  // not found out halfway through a talk
  try {
    Window window(options.is_scene_free ? with_finest_scene(spec) : spec,
                  {options.size, !options.no_interop, options.paused, settings_path()});
    print_notes(*window.status().info);
    UiState& ui = window.ui();
    ui.shows_welcome = options.is_scene_free && options.playlist.empty();
    if (options.steps_per_frame)
      ui.speed = *options.steps_per_frame / (ui.staging.film.speed * ui.status.progress.steps_per_frame);
    if (!options.playlist.empty()) ui.present(options.playlist, !options.size);
    while (goes_on() && window.frame()) {
    }
  } catch (const render::NoDisplay& failure) {
    throw Error(fmt::format("{}.\nRecording needs none:\n  virial record {} -o film.mp4", failure.what(),
                            quoted_for_shell(spec.source)));
  }
}

void open_window(const RunSpec& spec, const CommandOptions& options) {
  const Interrupt interrupt;
  show_window(spec, options, [&] { return !interrupt.token().stop_requested(); });
}

}  // namespace virial::app
