#include <fmt/format.h>

#include "app/commands/commands.hpp"
#include "app/live/smooth_count.hpp"
#include "app/start/start_run.hpp"
#include "app/window/window.hpp"
#include "common/errors.hpp"
#include "common/os/interrupt.hpp"
#include "common/os/process.hpp"

namespace virial::app {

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
    if (os::is_heard()) os::alert(failure.what());
    throw Error(fmt::format("{}.\nRecording needs none:\n  virial record {} -o film.mp4", failure.what(),
                            os::quoted_for_shell(spec.source)));
  }
}

void open_window(const RunSpec& spec, const CommandOptions& options) {
  const os::Interrupt interrupt;
  try {
    show_window(spec, options, [&] { return !interrupt.token().stop_requested(); });
  } catch (const std::exception& failure) {
    if (!os::is_heard()) os::alert(message_for(failure));
    throw;
  }
}

}  // namespace virial::app
