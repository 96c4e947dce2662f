#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/body_buffers.hpp"
#include "sim/core/device.hpp"
#include "sim/scene/scene.hpp"

namespace virial {
class Simulation;
}

namespace virial::app {

/// What is usual for a system, in its source's units. Bodies that are added later leave it alone.
struct Scales {
  double radius = 1;  ///< about the visible size of all its parts put together
  double speed = 1;   ///< few bodies are faster
  double mass = 1;    ///< of a usual visible body
  double box = 0;     ///< of a periodic run
  double megayear = 1;
  double dusty_column = 1;  ///< the mass of gas on a unit of area that has an optical depth of one
  Thermometer thermometer;
  Cosmos cosmos;
  double solar_mass = 0;  ///< where bodies are single stars of many masses, which their light is to show
  bool are_planetesimals = false;
  Units units;

  bool is_smooth = false;  ///< the bodies are softened samples
  std::optional<FixedField> milky_way;
  double rock_spacing = 0;  ///< of usual bodies, if they were packed as granite

  /// On the run's clock, which may be the scale factor.
  [[nodiscard]] double megayear_at(double time) const {
    return cosmos.hubble > 0 ? megayear * time * cosmos.rate(time) : megayear;
  }
};

Scales fit_scales(const Bodies& bodies, const SceneInfo& info);

/// All that the entries say of such bodies.
PartLook look_of(std::span<const PartLook> parts, int origin, BodyType type);

/// A body that is drawn as a disc.
struct Marker {
  std::uint32_t body = 0;
  BodyType type = BodyType::star;
  double mass = 0;
  std::string name;
  Globe globe;  ///< with a radius, it is drawn to scale
  std::uint64_t id = 0;
  int origin = 0;
  std::uint8_t tint = 0;

  [[nodiscard]] PartLook look_in(const Look& look) const;
  [[nodiscard]] bool shows_in(const Look& look) const { return look.shows(type) && !look_in(look).hide; }
  /// As find_body() takes it.
  [[nodiscard]] std::string handle() const {
    return name.empty() ? std::string("id ").append(std::to_string(id)) : name;
  }
};

std::vector<Marker> choose_markers(const Bodies& bodies);

/// How a set of bodies is shown. It does not change while they run, unless they change ranks.
struct Appearance {
  /// It needs no positions or velocities. Live gas comes with traits at each instant.
  Appearance(const Bodies& bodies, const Scales& fitted, bool live_gas = false);

  [[nodiscard]] std::size_t count() const { return std::max(styles.each.size(), domain.whole); }
  [[nodiscard]] bool all_marked() const { return markers.size() == count(); }
  [[nodiscard]] bool has(BodyType type) const;
  [[nodiscard]] bool has_live_gas() const { return styles.has_traits; }
  /// What the second trait of gas is to be, if not its energy.
  [[nodiscard]] const ColumnDescription* measure_for(Colouring colour) const;
  /// GM/c², of a black hole in known units; else zero.
  [[nodiscard]] double gravitational_radius(const Marker& marker) const;
  /// Whether bodies come so near a black hole that their speed shifts their light.
  [[nodiscard]] bool is_relativistic() const;
  /// Whether it was made for such a run.
  [[nodiscard]] bool suits(const Simulation& simulation) const;
  [[nodiscard]] render::BodyStyles styles_with(std::span<const PartLook> looks) const;

  Scales scales;
  double total_mass;
  bool is_rock;                 ///< its live gas has materials, and is drawn as a surface
  bool gas_is_dusty;            ///< among enough stars; otherwise it shines
  std::vector<Marker> markers;  ///< all of a small system; in a large one, planets, black holes and named bodies
  Domain domain;
  render::BodyStyles styles;          ///< grouped by type, with the marked ones in a group that is never shown
  std::vector<std::uint8_t> origins;  ///< or empty, if there is one component
  std::vector<std::uint64_t> ids;     ///< or empty, if they are the bodies' indices
  std::vector<Part> parts;            ///< each type of each component
};

/// For a run whose bodies or gas have changed.
std::shared_ptr<const Appearance> appearance_of(Simulation& simulation, const Scales& scales);

unsigned shown_groups(const Look& look);

/// Looks at the middle of the shown bodies, from where nine in ten of them fit.
Pose frame_bodies(const Bodies& bodies, const Look& look, Pose from = {});

/// For a picture of so many samples.
DrawingMemory drawing_memory(glm::ivec2 samples, std::size_t host_bytes);

render::VertexWriter writer_for(const Device& device, bool allow_interop);

/// Says on standard error why a CUDA device's positions take the slow path, if they do.
void warn_of_host_path(const render::BodyBuffers& buffers);

}  // namespace virial::app
