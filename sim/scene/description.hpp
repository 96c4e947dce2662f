// What a scene file holds. docs/scenes.md explains each key.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/core/parameters.hpp"
#include "sim/core/units.hpp"
#include "sim/io/toml_fields.hpp"
#include "sim/modules/all_settings.hpp"
#include "sim/scene/cosmology.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/orbits.hpp"
#include "sim/scene/placement.hpp"
#include "sim/scene/stars.hpp"
#include "sim/scene/view.hpp"

namespace virial {

enum class Model : std::uint8_t {
  galaxy,
  plummer,
  sphere,
  body,
  file,
  hernquist,
  nfw,
  king,
  belt,
  ring,
  cloud,
  universe,
  rocky_planet,
  polytrope
};

constexpr auto names_of(Model /*tag*/) {
  return std::array{"galaxy", "plummer", "sphere", "body",  "file",     "hernquist",    "nfw",
                    "king",   "belt",    "ring",   "cloud", "universe", "rocky-planet", "polytrope"};
}

/// How warm gas is, in one of two ways.
struct Warmth {
  std::optional<double> energy;
  std::optional<double> kelvin;

  bool operator==(const Warmth&) const = default;
};

/// A body that is where the ephemeris has it, but for what is given.
struct RealBody {
  std::size_t which = 0;  ///< among kEphemerisNames
  std::optional<Vec3> position;
  std::optional<Vec3> velocity;

  bool operator==(const RealBody&) const = default;
};

struct Component {
  Model model = Model::galaxy;
  std::string name;
  std::string file;
  std::optional<double> mass;  ///< with `size`, rescales the model
  std::optional<double> size;
  std::optional<double> share;  ///< of the bodies
  double virial_ratio = 1;
  BodyType type = BodyType::star;
  Galaxy galaxy;  ///< the standard one if it has no mass
  Placement placement;
  std::optional<double> cutoff;  ///< of a cusped sphere
  double central_depth = 6;      ///< of King's
  std::optional<double> softening;
  Belt belt;
  std::optional<Elements> elements;  ///< of a body
  BodyKind kind = BodyKind::star;
  std::optional<Figure> figure;
  std::string texture;  ///< an equirectangular picture's file
  std::optional<RealBody> real;
  std::optional<double> pericentre_date;  ///< in place of the elements' time
  std::optional<double> epoch;            ///< the date of the elements, from which the planets carry the body
  std::string system;                     ///< the host star to take from a file of exoplanets
  double slope = 0;                       ///< of a cloud, whose density falls as this power of the radius
  Warmth warmth;
  std::vector<std::string> around;  ///< the names of what it orbits; none for the heaviest body before it
  Stars stars;                      ///< of a sphere
  std::optional<double> density;    ///< of the bodies of a belt, which gives them a size
  RockyPlanet planet;
  double index = 1.5;  ///< of a polytrope

  /// Of a smooth system.
  [[nodiscard]] bool makes_samples() const {
    return model != Model::body && model != Model::file && !is_belt() && !stars.are_drawn();
  }
  [[nodiscard]] bool has_softening() const {
    return softening || galaxy.disc.softening || galaxy.young_disc.softening || galaxy.gas_disc.softening ||
           galaxy.bulge.softening || galaxy.halo.softening;
  }
  [[nodiscard]] bool has_gas_disc() const { return galaxy.gas_disc.mass > 0; }
  [[nodiscard]] bool has_gas() const {
    return has_gas_disc() || model == Model::cloud || model == Model::rocky_planet || model == Model::polytrope ||
           (type == BodyType::gas && model != Model::body);
  }
  [[nodiscard]] bool is_belt() const { return model == Model::belt || model == Model::ring; }
  [[nodiscard]] bool orbits() const { return is_belt() || elements; }

  bool operator==(const Component&) const = default;
};

inline constexpr int kMostStepsPerFrame = 1'000'000;
inline constexpr std::size_t kMostComponents = 256;

struct BodyEdit {
  std::string body;  ///< as find_body() takes it
  std::optional<double> mass;
  std::optional<Vec3> position;
  std::optional<Vec3> velocity;
  bool remove = false;

  bool operator==(const BodyEdit&) const = default;
};

/// Something that happens when a run has taken `step` steps.
struct Event {
  std::uint64_t step = 0;
  double hold = 0;  ///< seconds for which a film waits first
  PhysicsChoices physics;
  std::optional<int> steps_per_frame;
  std::optional<Component> add;
  std::optional<Look> look;
  std::optional<BodyEdit> edit;
  std::optional<double> resample;  ///< what the number of bodies is multiplied by
  std::optional<double> time;      ///< that the run must have reached too

  [[nodiscard]] bool changes_bodies() const { return add || edit || resample; }

  bool operator==(const Event&) const = default;
};

struct Film {
  std::optional<double> seconds;
  std::optional<std::uint64_t> steps;  ///< where a saved take ends
  double speed = 1;
  double start = 0;  ///< on the scene's clock, as `seconds` is

  bool operator==(const Film&) const = default;
};

/// A control that a scene offers for one of its own keys.
struct Slider {
  std::string label;
  std::string key;  ///< as an Override's
  double low = 0;
  double high = 1;
  bool logarithmic = false;

  bool operator==(const Slider&) const = default;
};

/// A second run, which is shown beside the first.
struct Comparison {
  Override difference;
  std::string left;  ///< labels
  std::string right;

  bool operator==(const Comparison&) const = default;
};

struct Description {
  std::string title;
  std::string summary;
  std::optional<std::size_t> bodies;
  std::uint64_t seed = 1;
  Units units;
  std::optional<double> date;  ///< of its start
  std::optional<bool> convert;
  PhysicsChoices physics;
  PhysicsChoices chosen_earlier;  ///< for the run that a snapshot is from, which has them in its physics already
  PhysicsAmounts amounts;         ///< from flags; making the scene moves them to `physics`
  std::optional<std::size_t> softening_bodies;  ///< the count that the softening suits, if it is to follow the count
  std::optional<std::size_t> share_bodies;      ///< what the shares of added components are of, if not the first count
  Warmth warmth;                                ///< of gas that has none
  int steps_per_frame = 1;
  std::vector<Component> components;
  std::optional<Cosmology> cosmology;
  std::optional<Orbit> orbit;  ///< of the first two components
  Look look;
  std::optional<Pose> camera;
  std::vector<Keyframe> path;  ///< in rising order
  std::vector<Event> events;   ///< in order of their steps
  Film film;
  std::vector<PaceKey> pace;  ///< in rising order
  std::string follow;         ///< what the camera's targets count from: "centre", "core", a part or a body
  std::vector<Cue> cues;      ///< in rising order
  std::vector<Caption> captions;
  std::vector<Slider> sliders;
  std::optional<Comparison> comparison;
  std::string group;  ///< in the gallery

  /// Overrides the scene's own. A chosen softening no longer follows the count.
  void choose(const PhysicsChoices& choices);
  [[nodiscard]] PhysicsChoices chosen() const { return physics.over(chosen_earlier); }
  /// Relativity that was only a default gives way to an integrator that lacks it.
  [[nodiscard]] Physics physics_after(const Event& event, const Physics& before) const;
  /// Whether files are brought to its units.
  [[nodiscard]] bool converts() const { return convert.value_or(!physics[setting::kGravity]); }
  [[nodiscard]] bool has_gas() const { return physics[setting::kGas].value_or(GasModel::off) != GasModel::off; }
  [[nodiscard]] bool is_universe() const { return !components.empty() && components[0].model == Model::universe; }
  [[nodiscard]] bool has_rock() const {
    return std::ranges::count(components, Model::rocky_planet, &Component::model) > 0;
  }
  /// Of a universe: one of dark matter, and perhaps one of gas.
  [[nodiscard]] std::size_t lattices() const { return cosmology && cosmology->has_gas ? 2 : 1; }
  /// Until all that it times is over, in seconds of film.
  [[nodiscard]] double length() const;
  /// Whether it takes something from the ephemeris.
  [[nodiscard]] bool has_real_bodies() const {
    return std::ranges::any_of(components, [](const Component& part) { return part.real || part.epoch; });
  }
  /// Whether it makes any number of bodies.
  [[nodiscard]] bool has_model() const;

  bool operator==(const Description&) const = default;
};

}  // namespace virial
