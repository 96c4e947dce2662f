// The flags that are no part of a RunSpec.
#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <optional>

#include "render/film/immersion.hpp"
#include "sim/scene/scene.hpp"

namespace virial::app {

enum class CameraMove : std::uint8_t { path, orbit, still };

constexpr auto names_of(CameraMove /*tag*/) { return std::array{"path", "orbit", "still"}; }

/// The flags of `record` alone.
struct FilmOptions {
  std::vector<std::string> sources;
  std::optional<std::uint64_t> frames;
  std::optional<double> seconds;
  std::optional<double> from;  ///< seconds of film
  std::optional<double> to;
  std::optional<double> fps;
  std::optional<double> speed;
  std::optional<int> steps_per_frame;
  std::optional<CameraMove> camera;
  int supersampling = 1;
  double shutter = 0;
  bool deep = false;
  bool transparent = false;
  bool dome = false;
  bool equirectangular = false;
  std::optional<render::Stereo> stereo;
  bool timed = false;
  std::filesystem::path snapshot;
  std::filesystem::path points;  ///< a folder for PLY frames

  std::optional<Colouring> colour;
  std::optional<Tone> tone;
  std::optional<double> exposure;
  std::optional<bool> clock;
  std::optional<bool> scale_bar;
  std::optional<bool> axes;
  std::optional<std::string> title;
  std::vector<PlotKind> plots;

  [[nodiscard]] render::Immersion immersion() const { return {stereo.value_or(render::Stereo::none), equirectangular}; }
  [[nodiscard]] Look look_over(Look look) const;
};

/// A time as it was typed, with or without a unit.
struct GivenTime {
  std::optional<double> plain;
  std::optional<Amount> amount;

  [[nodiscard]] std::optional<double> in(const Units& units) const {
    return amount ? units.convert(*amount, kOfTime) : plain;
  }
};

/// What `run` measures as it goes.
struct LogOptions {
  std::filesystem::path summary;
  std::filesystem::path profiles;
  std::filesystem::path tracks;
  std::vector<Part> parts;
  std::vector<std::string> bodies;
  GivenTime every;
};

/// Each command reads its own.
struct CommandOptions {
  bool json = false;
  std::filesystem::path output;
  std::optional<std::uint64_t> steps;
  std::optional<double> until;
  std::optional<Amount> until_amount;
  std::optional<double> until_date;
  bool elements = false;
  std::optional<std::uint64_t> every;
  GivenTime every_time;
  LogOptions log;

  std::optional<glm::ivec2> size;
  FilmOptions film;
  bool overwrite = false;
  bool no_interop = false;
  bool paused = false;
  std::optional<int> steps_per_frame;  ///< of the window
  std::vector<std::string> playlist;
  std::optional<double> until_redshift;
  std::filesystem::path spectrum;
  std::filesystem::path haloes;
  bool is_scene_free = false;  ///< nothing was said that concerns the scene

  std::size_t samples = 2048;
  bool unequal_masses = false;
  bool scalar = false;
};

}  // namespace virial::app
