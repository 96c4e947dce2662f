#include <fmt/format.h>

#include "app/commands/batch_run.hpp"
#include "app/commands/commands.hpp"
#include "app/commands/keep_inputs.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/film/frame_maker.hpp"
#include "common/os/interrupt.hpp"

#include "app/start/start_run.hpp"
#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "render/headless_context.hpp"
#include "sim/io/formats.hpp"

namespace virial::app {
namespace {

/// Returns what to tell the user.
std::string save_last_good(FilmSource& source, const std::filesystem::path& snapshot) {
  try {
    const std::filesystem::path path = make_way_for_last_good(snapshot, source.ranks());
    source.save(path);
    return fmt::format("The last good state is in {}", path.string());
  } catch (const Error& failure) {
    return fmt::format("Saving the state failed too: {}", failure.what());
  }
}

}  // namespace

void record(const RunSpec& spec, const CommandOptions& options) {
  FilmOptions film = options.film;
  const render::FilmSettings settings = settings_for(options);
  if (!film.snapshot.empty()) check_snapshot_path(film.snapshot);
  const os::Interrupt interrupt;
  const Ranks& ranks = spec.ranks;
  const Device device = find_own_device(spec);
  const render::HeadlessContext context(device.kind == DeviceKind::cuda ? device.index : -1, device.pci_slot,
                                        ranks.own_on_machine);
  const auto recorder = ranks.is_first() ? std::make_unique<render::Recorder>(settings) : nullptr;
  ranks.barrier();

  const std::unique_ptr<FilmSource> source = open_film_source(spec, settings, film, !options.no_interop);
  if (source->info().description.comparison && (film.dome || film.equirectangular))
    tell_user("note: only the first run of the comparison is shown, for this picture has no halves");
  FrameMaker maker(*source, settings, film);
  const Stopwatch stopwatch;
  try {
    ProgressBar progress;
    maker.record(recorder.get(), interrupt.token(), [&](double done) { progress.show(done); });
  } catch (const Error& failure) {
    if (film.snapshot.empty()) throw;
    const std::string cause = ranks.regroup(failure.what());
    throw Error(fmt::format("{}. {}", cause, save_last_good(*source, film.snapshot)));
  }
  const double seconds = stopwatch.seconds();
  if (!film.snapshot.empty()) {
    keep_inputs(film.snapshot, source->info().inputs, ranks);
    source->save(film.snapshot);
  }
  const EnergyWatch::Verdict verdict = source->judge().value_or(EnergyWatch::Verdict());
  for (const std::string& warning : verdict.warnings) tell_user("warning: " + warning);

  const auto frames = static_cast<double>(maker.frames());
  print_report({{"output", options.output.string()},
                {"frames", maker.frames()},
                {"width", settings.format.size.x},
                {"height", settings.format.size.y},
                {"fps", settings.fps},
                {"bodies", maker.view().appearance()->count()},
                {"time", maker.view().time()},
                {"energy_error", verdict.energy_error},
                {"device", source->device()},
                {"renderer", render::gl_renderer_name()},
                {"vertex_path", maker.view().buffers()->path_name()},
                {"frames_per_second", frames / seconds},
                {"phase_ms", to_report(maker.profile().seconds(), 1e3 / frames)}},
               options.json);
}

}  // namespace virial::app
