// How a scene asks to be shown. The simulation reads none of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>

#include "sim/core/part.hpp"

namespace virial {

/// The values after these are the shown_columns().
enum class Colouring : std::uint8_t {
  population,
  origin,
  speed,
  density,
  line_of_sight,
  gas_density,
  temperature,
  material
};
enum class Tone : std::uint8_t { asinh, filmic };

std::vector<const char*> names_of(Colouring tag);
/// Null for the others.
const ColumnDescription* column_of(Colouring colouring);
constexpr auto names_of(Tone /*tag*/) { return std::array{"asinh", "filmic"}; }

enum class Paint : std::uint8_t { blue, orange, green, pink, yellow, violet, cyan, red };
enum class PlotKind : std::uint8_t {
  energy,
  virial_ratio,
  radii,
  rotation,
  star_formation,
  spectrum,
  haloes,
  core,
  binaries,
  wave,
  disc
};
enum class Place : std::uint8_t { bottom, top, middle };

constexpr auto names_of(Paint /*tag*/) {
  return std::array{"blue", "orange", "green", "pink", "yellow", "violet", "cyan", "red"};
}
constexpr auto names_of(PlotKind /*tag*/) {
  return std::array{"energy", "virial-ratio", "radii", "rotation", "star-formation", "spectrum", "haloes",
                    "core",   "binaries",     "wave",  "disc"};
}
constexpr auto names_of(Place /*tag*/) { return std::array{"bottom", "top", "middle"}; }

inline constexpr std::size_t kMostTagged = 1'000'000;

/// Bodies by their ids, which are in order. Copies share them.
struct IdSet {
  std::shared_ptr<const std::vector<std::uint64_t>> ids;

  [[nodiscard]] bool holds(std::uint64_t id) const { return std::ranges::binary_search(*ids, id); }

  bool operator==(const IdSet& other) const { return ids == other.ids || *ids == *other.ids; }
};

struct PartLook {
  Part of;
  std::optional<Paint> colour;
  double brightness = 0;  ///< stops, against the other bodies
  bool hide = false;
  std::optional<IdSet> tagged;  ///< it is then for these alone

  bool operator==(const PartLook&) const = default;
};

struct Look {
  static constexpr double kLongestTrail = 60;

  Colouring colour = Colouring::population;
  Tone tone = Tone::asinh;
  bool auto_exposure = true;
  double exposure = 0;  ///< stops, on top of the automatic exposure if that is on
  double bloom = 0.4;
  double dust = 1;
  std::array<bool, kBodyTypes> hidden{false, true};
  double trails = 3;  ///< seconds of film
  bool names = true;
  bool clock = false;
  bool scale_bar = false;
  bool axes = false;
  bool title = false;
  double slab = 1;               ///< the share of a periodic box that is shown, along z
  bool endless = false;          ///< that box is cut out round wherever the camera looks
  std::vector<PartLook> parts;   ///< later ones win
  std::string centre_on;         ///< the body that rests at the origin of the camera's coordinates
  std::string turn_with;         ///< the body that stays on their x axis
  bool lagrange_points = false;  ///< of those two
  std::string sky = "auto";      ///< or "none", "stars", or a picture's file
  bool milky_way = false;        ///< a fixed field of that model is shown as a galaxy
  bool telescope = false;
  bool cut_away = false;  ///< of rock: the half on the camera's side of the target's xy plane
  bool orbits = false;
  bool anaglyph = false;
  std::array<bool, names_of(PlotKind{}).size()> plots{};
  double plot_size = 0.4;  ///< of the picture's height

  [[nodiscard]] bool shows(BodyType type) const { return !hidden.at(static_cast<std::size_t>(type)); }
  [[nodiscard]] bool has_sky_file() const { return sky != "auto" && sky != "none" && sky != "stars"; }
  [[nodiscard]] bool has_plots() const { return std::ranges::count(plots, true) > 0; }
  [[nodiscard]] bool has_frame() const { return !centre_on.empty() || !turn_with.empty(); }
  [[nodiscard]] bool shows_gas_alone() const { return colour >= Colouring::gas_density; }
  [[nodiscard]] bool shows_motion() const { return colour == Colouring::speed || colour == Colouring::line_of_sight; }

  bool operator==(const Look&) const = default;
};

/// A camera that looks at a target, with z up. Lengths are in the source's units and angles in degrees.
struct Pose {
  Vec3 target;
  double radius = 1;   ///< what fits between the target and the picture's nearest edge
  double azimuth = 0;  ///< about the z axis; whole turns count along a path
  double tilt = 30;    ///< from looking down the z axis
  double fov = 36.87;  ///< across the picture's shorter side

  bool operator==(const Pose&) const = default;
};

struct Keyframe {
  double seconds = 0;
  Pose pose;

  bool operator==(const Keyframe&) const = default;
};

/// How fast the film plays at a moment of the scene's clock.
struct PaceKey {
  double seconds = 0;
  double speed = 1;

  bool operator==(const PaceKey&) const = default;
};

/// A look that begins at a moment of the scene's clock, or else at a time of the run.
struct Cue {
  double seconds = 0;
  Look look;
  std::optional<double> time;

  bool operator==(const Cue&) const = default;
};

struct Caption {
  static constexpr std::size_t kLongest = 2000;  ///< bytes

  std::string text;
  double from = 0;  ///< seconds of film
  double to = 0;
  double fade = 0.4;
  Place place = Place::bottom;
  bool card = false;                ///< large, over a darkened picture
  bool waits = false;               ///< the window pauses before it goes
  std::optional<double> from_time;  ///< of the run, in place of `from`; it comes with the other
  std::optional<double> to_time;

  /// From 0 to 1. One that opens the film is there from its first frame.
  [[nodiscard]] double opacity(double seconds) const {
    if (seconds < from || seconds >= to) return 0;
    const double ramp = std::min(fade, (to - from) / 2);
    return ramp > 0 ? std::min({1.0, from > 0 ? (seconds - from) / ramp : 1, (to - seconds) / ramp}) : 1;
  }

  bool operator==(const Caption&) const = default;
};

}  // namespace virial
