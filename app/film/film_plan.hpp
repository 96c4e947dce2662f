// From the flags of `record` to a film's format and pace.
#pragma once

#include "app/film/film_source.hpp"
#include "app/start/options.hpp"
#include "render/film/recorder.hpp"

namespace virial::app {

inline constexpr double kUsualSeconds = 20;

/// Throws UsageError for flags that do not go together.
render::FilmSettings settings_for(const CommandOptions& options);

std::optional<std::uint64_t> wanted_frames(const FilmOptions& film, double fps);

/// Frame i shows the scene's clock at i * interval from the film's start, as if its pace had no keys.
struct Timing {
  std::uint64_t frames;
  double interval;
  double start;  ///< on the scene's clock
  /// Those of the whole film that are wanted.
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// The first frame at or after a second of film.
std::uint64_t frame_at(double seconds, double fps);

/// What `record` shows: a series if the sources are one, whose frames are then settled, and else a run.
std::unique_ptr<FilmSource> open_film_source(const RunSpec& spec, const render::FilmSettings& settings,
                                             FilmOptions& film, bool allow_interop);

Timing timing_for(const FilmSource& source, const FilmOptions& film, double fps);

}  // namespace virial::app
