#include "app/film/film_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <thread>

#include "app/start/series.hpp"
#include "common/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/settings/refusals.hpp"

namespace virial::app {
namespace {

using render::FilmKind;

FilmKind kind_of(const std::filesystem::path& output) {
  if (!output.has_extension() || std::filesystem::is_directory(output)) return FilmKind::png;
  for (const FilmKind kind : {FilmKind::mp4, FilmKind::webm, FilmKind::prores, FilmKind::gif}) {
    if (extension_of(output).substr(1) == name_of(kind)) return kind;
  }
  throw UsageError(fmt::format("{}: -o must end in .mp4, .webm, .mov or .gif, or be a folder for PNG frames, like {}/",
                               output.string(), output.stem().string()));
}

glm::ivec2 usual_size(const FilmOptions& film, FilmKind kind) {
  const glm::ivec2 eyes(film.stereo == render::Stereo::side_by_side ? 2 : 1,
                        film.stereo == render::Stereo::top_bottom ? 2 : 1);
  return eyes * (film.dome               ? glm::ivec2(2048)
                 : film.equirectangular  ? glm::ivec2(4096, 2048)
                 : kind == FilmKind::gif ? glm::ivec2(640, 360)
                                         : glm::ivec2(1920, 1080));
}

void check_immersion(const FilmOptions& film, glm::ivec2 size) {
  const render::Immersion immersion = film.immersion();
  if (film.dome && (immersion.equirectangular || immersion.stereo != render::Stereo::none))
    throw UsageError("a dome master is neither stereo nor equirectangular");
  if (immersion.equirectangular && immersion.stereo == render::Stereo::anaglyph)
    throw UsageError("360-degree stereo is top-bottom or side-by-side");
  if (immersion.has_two_areas() && (immersion.stereo == render::Stereo::side_by_side ? size.x : size.y) % 2 != 0)
    throw UsageError("the two eyes need halves of one size, so the side that they share must be even");
}

Timing whole_timing(const FilmSource& source, const FilmOptions& film, double fps) {
  const Description& scene = source.info().description;
  const double start = std::max(source.start(), scene.film.start);
  const Pace pace(scene.pace);
  double interval = film.speed.value_or(scene.film.speed) / fps;
  if (film.steps_per_frame) interval = *film.steps_per_frame / (kFramesPerSecond * scene.steps_per_frame);
  if (const std::optional<std::uint64_t> frames = wanted_frames(film, fps)) return {*frames, interval, start};
  if (const double end = pace.film_seconds(source.end().value_or(-1)) - pace.film_seconds(start); end >= 0) {
    // The pace gives way by less than a frame in all, so that the last frame is the end itself.
    const double gaps = std::min(std::ceil(end / interval - 1e-6), 1e15);
    return {static_cast<std::uint64_t>(gaps) + 1, gaps > 0 ? end / gaps : interval, start};
  }
  const double length = pace.film_seconds(source.info().length()) - pace.film_seconds(scene.film.start);
  return {static_cast<std::uint64_t>(std::clamp(std::round(length / interval), 1.0, 1e15)), interval, start};
}

}  // namespace

render::FilmSettings settings_for(const CommandOptions& options) {
  const FilmOptions& film = options.film;
  const FilmKind kind = kind_of(options.output);
  const render::PictureFormat format{options.size.value_or(usual_size(film, kind)),
                                     film.deep || kind == FilmKind::prores, film.transparent};
  const double fps = film.fps.value_or(kind == FilmKind::gif ? 25 : 30);
  if (const std::string fault = render::film_fault(kind, format, fps); !fault.empty()) throw UsageError(fault);
  if (film.deep && kind != FilmKind::png && kind != FilmKind::prores) throw UsageError("--depth 16 is for PNG frames");
  check_immersion(film, format.size);
  if (kind == FilmKind::webm && film.transparent && film.equirectangular)
    throw UsageError("a WebM cannot be both transparent and tagged as 360 degrees; use .mov or PNG frames");
  if (film.dome && format.size.x != format.size.y) throw UsageError("a dome master is square, like --size 4096x4096");
  if (std::max(format.size.x, format.size.y) * film.supersampling > render::Renderer::kMostSupersampledSide) {
    throw UsageError(fmt::format("--supersample times the size must stay within {} pixels",
                                 render::Renderer::kMostSupersampledSide));
  }
  return {options.output,    kind,  format,           fps,
          options.overwrite, false, film.immersion(), frame_at(film.from.value_or(0), fps)};
}

std::optional<std::uint64_t> wanted_frames(const FilmOptions& film, double fps) {
  return film.seconds ? std::optional<std::uint64_t>(std::max(1LL, std::llround(*film.seconds * fps))) : film.frames;
}

std::uint64_t frame_at(double seconds, double fps) {
  return static_cast<std::uint64_t>(std::max(0.0, std::ceil(seconds * fps - 1e-6)));
}

Timing timing_for(const FilmSource& source, const FilmOptions& film, double fps) {
  Timing timing = whole_timing(source, film, fps);
  timing.first = frame_at(film.from.value_or(0), fps);
  timing.end = film.to ? std::min(timing.frames, frame_at(*film.to, fps)) : timing.frames;
  if (timing.first >= timing.end)
    throw UsageError(fmt::format("--from and --to leave no frame of the film's {:g} seconds",
                                 static_cast<double>(timing.frames) / fps));
  return timing;
}

std::unique_ptr<FilmSource> open_film_source(const RunSpec& spec, const render::FilmSettings& settings,
                                             FilmOptions& film, bool allow_interop) {
  if (spec.ranks.are_several() && !film.points.empty()) refuse(Refused::film_extras_on_ranks);
  if (film.sources.size() <= 1 && !is_series(spec.source)) {
    RunSpec drawn = spec;
    drawn.drawing = drawing_memory(settings.format.size * film.supersampling,
                                   (2 + std::thread::hardware_concurrency()) * 3 * settings.format.bytes());
    return make_simulated_source(drawn, allow_interop, !film.plots.empty());
  }
  if (spec.ranks.are_several()) refuse(Refused::film_extras_on_ranks);
  if (!film.plots.empty()) throw UsageError("--plot needs a run, not a series of snapshots");
  if (film.speed || film.steps_per_frame) throw UsageError("a series is paced by --seconds or --frames alone");
  // An edited scene has its keys where the window showed them.
  if (spec.scene) return make_snapshot_source(film.sources, spec, kSeriesSeconds);
  film.frames = wanted_frames(film, settings.fps).value_or(std::max(1LL, std::llround(kSeriesSeconds * settings.fps)));
  return make_snapshot_source(film.sources, spec,
                              static_cast<double>(std::max<std::uint64_t>(*film.frames - 1, 1)) / settings.fps);
}

Look FilmOptions::look_over(Look look) const {
  look.colour = colour.value_or(look.colour);
  look.tone = tone.value_or(look.tone);
  look.exposure = exposure.value_or(look.exposure);
  look.clock = clock.value_or(look.clock);
  look.scale_bar = scale_bar.value_or(look.scale_bar);
  look.axes = axes.value_or(look.axes);
  if (title) look.title = true;
  for (const PlotKind kind : plots) look.plots.at(static_cast<std::size_t>(kind)) = true;
  if (stereo || dome || equirectangular) look.anaglyph = false;
  return look;
}

}  // namespace virial::app
