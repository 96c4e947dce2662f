#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/commands/batch_run.hpp"
#include "app/commands/commands.hpp"
#include "app/commands/interrupt.hpp"
#include "app/commands/keep_inputs.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/film/film_source.hpp"
#include "app/film/series.hpp"
#include "app/tell_user.hpp"
#include "app/view/camera_path.hpp"
#include "app/view/composer.hpp"
#include "common/errors.hpp"
#include "render/egl_context.hpp"
#include "render/film/recorder.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

using render::FilmKind;

constexpr double kUsualSeconds = 20;
constexpr int kBlurSamples = 8;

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

render::FilmSettings settings_for(const CommandOptions& options) {
  const FilmOptions& film = options.film;
  const FilmKind kind = kind_of(options.output);
  const render::PictureFormat format{options.size.value_or(usual_size(film, kind)),
                                     film.deep || kind == FilmKind::prores, film.transparent};
  const double fps = film.fps.value_or(kind == FilmKind::gif ? 25 : 30);
  if (const std::string fault = render::film_fault(kind, format, fps); !fault.empty()) throw UsageError(fault);
  if (film.deep && kind != FilmKind::png && kind != FilmKind::prores) throw UsageError("--depth 16 is for PNG frames");
  check_immersion(film, format.size);
  if (film.dome && format.size.x != format.size.y) throw UsageError("a dome master is square, like --size 4096x4096");
  if (std::max(format.size.x, format.size.y) * film.supersampling > render::Renderer::kMostSupersampledSide) {
    throw UsageError(fmt::format("--supersample times the size must stay within {} pixels",
                                 render::Renderer::kMostSupersampledSide));
  }
  return {options.output, kind, format, fps, options.overwrite, false, film.immersion()};
}

std::optional<std::uint64_t> wanted_frames(const FilmOptions& film, double fps) {
  return film.seconds ? std::optional<std::uint64_t>(std::max(1LL, std::llround(*film.seconds * fps))) : film.frames;
}

/// Frame i shows the scene's clock at i * interval.
struct Timing {
  std::uint64_t frames;
  double interval;
};

Timing timing_for(const FilmSource& source, const FilmOptions& film, double fps) {
  const Description& scene = source.info().description;
  double interval = film.speed.value_or(scene.film.speed) / fps;
  if (film.steps_per_frame) interval = *film.steps_per_frame / (kFramesPerSecond * scene.steps_per_frame);
  if (const std::optional<std::uint64_t> frames = wanted_frames(film, fps)) return {*frames, interval};
  if (const std::optional<double> end = source.end()) {
    // The pace gives way by less than a frame in all, so that the last frame is the end itself.
    const double gaps = std::min(std::ceil(*end / interval - 1e-6), 1e15);
    return {static_cast<std::uint64_t>(gaps) + 1, gaps > 0 ? *end / gaps : interval};
  }
  return {static_cast<std::uint64_t>(std::clamp(std::round(scene.length() / interval), 1.0, 1e15)), interval};
}

Pose pose_at(const FilmSource& source, CameraMove move, double seconds, double length) {
  const Description& scene = source.info().description;
  if (move == CameraMove::path && !scene.path.empty()) return pose_on_path(scene.path, seconds);
  const Pose pose =
      scene.camera || scene.path.empty() ? fixed_view(scene, source.framing(seconds)) : scene.path.front().pose;
  if (move == CameraMove::still || length == 0) return pose;
  return pose_on_path(move == CameraMove::orbit ? orbit_path(pose, length, 360) : orbit_path(pose, kUsualSeconds, 40),
                      seconds);
}

class FrameMaker {
 public:
  FrameMaker(FilmSource& source, render::Recorder& recorder, const FilmOptions& film, const Timing& timing)
      : source_(source),
        recorder_(recorder),
        film_(film),
        timing_(timing),
        info_(source.info()),
        picture_(recorder.settings().format) {
    if (film.title) info_.description.title = *film.title;
  }

  void take_frame(const std::stop_token& stop) {
    const auto frame = static_cast<double>(recorder_.frames());
    const int samples = film_.shutter > 0 ? kBlurSamples : 1;
    Shot shot{.size = picture_.format().size, .dome = film_.dome, .immersion = film_.immersion()};
    double seconds = 0;
    for (int sample = 0; sample < samples; ++sample) {
      seconds = timing_.interval * (frame - film_.shutter * (samples - 1 - sample) / samples);
      source_.show(seconds, view_, stop);
      profile_.end_phase("simulate");
      if (sample == 0) {
        shot.look = film_.look_over(source_.look());
        composer_.begin(view_, shot, film_.supersampling);
      }
      shot.pose = pose_at(source_, film_.camera.value_or(CameraMove::path), seconds,
                          timing_.interval * static_cast<double>(timing_.frames));
      shot.pose.target += view_.followed(shot.look).value_or(Vec3());
      composer_.expose(view_, shot, 1 / static_cast<float>(samples));
    }
    composer_.finish(view_, shot, {info_, info_.description.captions, seconds, source_.plots()}, picture_,
                     frame == 0 ? 1 : exposure_adaptation(1 / recorder_.settings().fps));
    if (const std::string warning = composer_.take_warning(); !warning.empty()) tell_user("warning: " + warning);
    if (film_.timed) glFinish();
    profile_.end_phase("draw");
    recorder_.add(picture_);
    profile_.end_phase("read back and encode");
  }

  [[nodiscard]] const SceneView& view() const { return view_; }
  [[nodiscard]] const Profile& profile() const { return profile_; }

 private:
  FilmSource& source_;
  render::Recorder& recorder_;
  const FilmOptions& film_;
  Timing timing_;
  SceneInfo info_;
  SceneView view_;
  Composer composer_;
  render::Picture picture_;
  Profile profile_;
};

/// Whatever ends it early, the frames so far are kept.
void record_and_finish(FrameMaker& maker, render::Recorder& recorder, std::uint64_t frames,
                       const std::stop_token& stop) {
  try {
    for (ProgressBar progress; recorder.frames() < frames;) {
      throw_if_stopped(stop);
      maker.take_frame(stop);
      progress.show(static_cast<double>(recorder.frames()) / static_cast<double>(frames));
    }
  } catch (const std::exception& failure) {
    const std::string cause = stop.stop_requested() ? "interrupted" : message_for(failure);
    try {
      recorder.finish();
    } catch (const std::exception&) {
      throw Error(cause);
    }
    if (recorder.frames() == 0) throw Error(cause);
    throw Error(
        fmt::format("{}. The first {} frames are in {}", cause, recorder.frames(), recorder.settings().path.string()));
  }
  recorder.finish();
}

/// Returns what to tell the user.
std::string save_last_good(FilmSource& source, const std::filesystem::path& snapshot) {
  try {
    const std::filesystem::path path = make_way_for_last_good(snapshot);
    source.save(path);
    return fmt::format("The last good state is in {}", path.string());
  } catch (const Error& failure) {
    return fmt::format("Saving the state failed too: {}", failure.what());
  }
}

}  // namespace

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

void record(const RunSpec& spec, const CommandOptions& options) {
  FilmOptions film = options.film;
  const render::FilmSettings settings = settings_for(options);
  if (!film.snapshot.empty()) check_snapshot_path(film.snapshot);
  const Interrupt interrupt;
  const render::EglContext context;
  render::Recorder recorder(settings);

  std::unique_ptr<FilmSource> source;
  if (film.sources.size() > 1 || (find_built_in_scene(spec.source) == nullptr && is_series_folder(spec.source))) {
    if (!film.plots.empty()) throw UsageError("--plot needs a run, not a series of snapshots");
    if (film.speed || film.steps_per_frame) throw UsageError("a series is paced by --seconds or --frames alone");
    film.frames = wanted_frames(film, settings.fps).value_or(std::max(1LL, std::llround(kUsualSeconds * settings.fps)));
    source = make_snapshot_source(film.sources, spec,
                                  static_cast<double>(std::max<std::uint64_t>(*film.frames - 1, 1)) / settings.fps);
  } else {
    RunSpec drawn = spec;
    drawn.drawing = drawing_memory(settings.format.size * film.supersampling,
                                   (2 + std::thread::hardware_concurrency()) * 3 * settings.format.bytes());
    source = make_simulated_source(drawn, !options.no_interop, !film.plots.empty());
  }
  if (source->info().description.comparison && (film.dome || film.equirectangular))
    tell_user("note: only the first run of the comparison is shown, for this picture has no halves");
  const Timing timing = timing_for(*source, film, settings.fps);
  FrameMaker maker(*source, recorder, film, timing);
  const Stopwatch stopwatch;
  try {
    record_and_finish(maker, recorder, timing.frames, interrupt.token());
  } catch (const Error& failure) {
    if (film.snapshot.empty()) throw;
    throw Error(fmt::format("{}. {}", failure.what(), save_last_good(*source, film.snapshot)));
  }
  const double seconds = stopwatch.seconds();
  if (!film.snapshot.empty()) {
    keep_inputs(film.snapshot, source->info().inputs);
    source->save(film.snapshot);
  }

  const auto frames = static_cast<double>(timing.frames);
  print_report({{"output", options.output.string()},
                {"frames", timing.frames},
                {"width", settings.format.size.x},
                {"height", settings.format.size.y},
                {"fps", settings.fps},
                {"bodies", maker.view().appearance()->count()},
                {"time", maker.view().time()},
                {"device", source->device()},
                {"renderer", render::gl_renderer_name()},
                {"vertex_path", maker.view().buffers()->path_name()},
                {"frames_per_second", frames / seconds},
                {"phase_ms", to_report(maker.profile().seconds(), 1e3 / frames)}},
               options.json);
}

}  // namespace virial::app
