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

/// Frame i shows the scene's clock at i * interval from the source's start.
struct Timing {
  std::uint64_t frames;
  double interval;
};

Timing timing_for(const FilmSource& source, const FilmOptions& film, double fps);

}  // namespace virial::app
