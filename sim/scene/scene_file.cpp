#include "sim/scene/scene_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/output_file.hpp"
#include "sim/io/field_tables.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/component_keys.hpp"

namespace virial {
namespace {

constexpr int kFormatVersion = 1;
constexpr Range kRadius{DBL_MIN, DBL_MAX, kOfLength};
constexpr Range kSeconds{0, 1e6};
constexpr Range kSteps{0, 1e15};

void describe_physics(TomlFields& fields, PhysicsChoices& physics) {
  fields.number("dt", physics.dt, {.dimension = kOfTime});
  fields.require(physics.dt != 0, "dt", "the step size dt must not be zero");
  fields.number("softening", physics.softening, {0, DBL_MAX, kOfLength});
  fields.flag("own_softening", physics.own_softening);
  fields.number("gravity", physics.gravity, {0});
  fields.choice("integrator", physics.integrator);
  fields.flag("merging", physics.merging);
  fields.choice("solver", physics.solver);
  fields.choice("accuracy", physics.accuracy);
  fields.choice("precision", physics.precision);
}

void describe_chosen_fields(TomlFields& fields, PhysicsChoices& physics) {
  std::vector<FixedField> listed = physics.fields.value_or(std::vector<FixedField>());
  describe_fields(fields, listed);
  if (!listed.empty()) physics.fields = listed;
}

void describe_gas(TomlFields& fields, PhysicsChoices& physics, Warmth* warmth) {
  const bool stated = physics.gas || physics.gamma || physics.efficiency || physics.threshold || physics.feedback ||
                      physics.cold_temperature;
  fields.table("gas", stated || (warmth != nullptr && *warmth != Warmth()), [&](TomlFields& gas) {
    gas.choice("model", physics.gas);
    gas.number("gamma", physics.gamma, {1.001, 3});
    gas.number("efficiency", physics.efficiency, {0, 1});
    gas.number("threshold", physics.threshold, {0, 1e12});
    gas.number("feedback", physics.feedback, {0, 1});
    gas.number("cold_temperature", physics.cold_temperature, {1, 1e9});
    if (warmth != nullptr) describe_warmth(gas, *warmth);
  });
}

void describe_orbit(TomlFields& fields, Orbit& orbit) {
  fields.number("pericentre", orbit.pericentre, kAnyLength);
  fields.number("eccentricity", orbit.eccentricity, {0, 1e6});
  if (fields.reading()) orbit.separation = 5 * orbit.pericentre;
  fields.number("separation", orbit.separation, kAnyLength);
}

void describe_look(TomlFields& fields, Look& look) {
  fields.choice("colour", look.colour);
  fields.choice("tone", look.tone);
  fields.flag("auto_exposure", look.auto_exposure);
  fields.number("exposure", look.exposure, {-20, 20});
  fields.number("bloom", look.bloom, {0, 1});
  fields.number("dust", look.dust, {0, 10});
  fields.subset("hide", look.hidden, names_of(BodyType{}));
  fields.number("trails", look.trails, {0, Look::kLongestTrail});
  fields.number("slab", look.slab, {1e-3, 1});
  fields.flag("endless", look.endless);
  fields.flag("names", look.names);
  fields.flag("clock", look.clock);
  fields.flag("scale_bar", look.scale_bar);
  fields.flag("axes", look.axes);
  fields.flag("title", look.title);
}

void describe_pose(TomlFields& fields, Pose& pose) {
  fields.vector("target", pose.target, kOfLength);
  fields.number("radius", pose.radius, kRadius);
  fields.require(pose.radius > 0, "radius", "a view needs a radius");
  fields.number("azimuth", pose.azimuth, {-1e9, 1e9});
  fields.number("tilt", pose.tilt, {0, 180});
}

/// What a keyframe leaves out stays as it was before.
void describe_camera(TomlFields& fields, Description& scene) {
  Keyframe last{.seconds = -1, .pose = {.radius = 0}};
  fields.table("camera", scene.camera.has_value(), [&](TomlFields& camera) {
    last.pose = scene.camera.value_or(last.pose);
    describe_pose(camera, last.pose);
    scene.camera = last.pose;
  });
  fields.tables("keyframe", scene.path, [&](TomlFields& entry, Keyframe& key) {
    if (entry.reading()) key.pose = last.pose;
    entry.number("seconds", key.seconds, kSeconds);
    entry.require(key.seconds > last.seconds, "seconds", "each keyframe needs more seconds than the one before");
    describe_pose(entry, key.pose);
    last = key;
  });
}

void describe_events(TomlFields& fields, Description& scene, const std::filesystem::path& folder) {
  std::uint64_t step = 0;
  Look look = scene.look;
  fields.tables("event", scene.events, [&](TomlFields& entry, Event& event) {
    entry.whole("step", event.step, kSteps);
    entry.require(event.step >= step, "step", "events must be in the order of their steps");
    step = event.step;
    std::optional<double> hold = event.hold > 0 ? std::optional(event.hold) : std::nullopt;
    entry.number("hold", hold, kSeconds);
    event.hold = hold.value_or(0);
    describe_physics(entry, event.physics);
    entry.whole("steps_per_frame", event.steps_per_frame, {1, kMostStepsPerFrame});
    describe_chosen_fields(entry, event.physics);
    describe_gas(entry, event.physics, nullptr);
    entry.table("add", event.add, [&](TomlFields& f, Component& part) { describe_component(f, part, folder); });
    entry.table("look", event.look.has_value(), [&](TomlFields& f) {
      look = event.look.value_or(look);
      describe_look(f, look);
      event.look = look;
    });
  });
}

void describe_sequel(TomlFields& fields, Description& scene, const std::filesystem::path& folder) {
  fields.whole("seed", scene.seed, {});
  fields.count("share_bodies", scene.share_bodies);
  fields.whole("steps_per_frame", scene.steps_per_frame, {1, kMostStepsPerFrame});
  fields.whole("steps", scene.film.steps, kSteps);
  fields.flag("convert", scene.convert);
  fields.table("look", true, [&](TomlFields& look) { describe_look(look, scene.look); });
  describe_events(fields, scene, folder);
}

/// A cosmology alone stands for a component too, and brings its units.
void describe_universe(TomlFields& fields, Description& scene, const std::filesystem::path& folder) {
  fields.table("cosmology", scene.cosmology, [&](TomlFields& table, Cosmology& cosmology) {
    describe_cosmology(table, cosmology, folder);
    if (table.reading()) table.whole("seed", scene.seed, {});
  });
  if (scene.cosmology && scene.components.empty()) scene.components = {{.model = Model::universe}};
  const auto universes = std::ranges::count(scene.components, Model::universe, &Component::model);
  fields.require(universes == 0 || (scene.components.size() == 1 && scene.cosmology), "component",
                 "a universe needs a [cosmology], and no other component");
  fields.require(
      !scene.cosmology || (scene.components.size() == 1 && (universes > 0 || scene.components[0].model == Model::file)),
      "cosmology", "a cosmology takes no component, or else one file");
  if (universes == 0 || !scene.cosmology) return;
  const Units units{"Mpc/h", "Mpc/h s/km", "1e10 Msun/h", {scene.cosmology->hubble}};
  fields.require(scene.units == Units() || list_units(scene.units) == list_units(units), "units",
                 "a cosmology counts in " + list_units(units));
  scene.units = units;
}

void describe_scene(TomlFields& fields, Description& scene, const std::filesystem::path& folder) {
  fields.version(kFormatVersion);
  fields.text("title", scene.title);
  fields.text("summary", scene.summary);
  fields.count("bodies", scene.bodies);
  fields.count("share_bodies", scene.share_bodies);
  fields.whole("seed", scene.seed, {});
  fields.table("units", true, [&](TomlFields& units) {
    units.text("length", scene.units.length);
    units.text("time", scene.units.time);
    units.text("mass", scene.units.mass);
    units.flag("convert", scene.convert);
  });
  fields.table("physics", true, [&](TomlFields& physics) {
    describe_physics(physics, scene.physics);
    physics.choice("boundary", scene.physics.boundary);
    physics.number("box", scene.physics.box, kAnyLength);
    physics.count("softening_bodies", scene.softening_bodies);
    physics.whole("steps_per_frame", scene.steps_per_frame, {1, kMostStepsPerFrame});
  });
  fields.tables("component", scene.components,
                [&](TomlFields& f, Component& part) { describe_component(f, part, folder); });
  describe_universe(fields, scene, folder);
  describe_gas(fields, scene.physics, &scene.warmth);
  describe_chosen_fields(fields, scene.physics);
  fields.table("orbit", scene.orbit, describe_orbit);
  fields.table("look", true, [&](TomlFields& look) { describe_look(look, scene.look); });
  fields.table("film", scene.film != Film(), [&](TomlFields& film) {
    film.number("seconds", scene.film.seconds, {1e-3, 1e6});
    film.whole("steps", scene.film.steps, kSteps);
    film.number("speed", scene.film.speed, {1e-6, 1e6});
  });
  describe_camera(fields, scene);
  describe_events(fields, scene, folder);

  fields.require(!scene.components.empty() && scene.components.size() <= kMostComponents, "component",
                 fmt::format("a scene needs from 1 to {} tables headed [[component]]", kMostComponents));
  fields.require(!scene.orbit || scene.components.size() >= 2, "orbit", "an orbit needs two components");
  fields.require(
      !scene.orbit || scene.components.size() < 2 || !(scene.components[0].orbits() || scene.components[1].orbits()),
      "orbit", "a belt, a ring or a body with elements is on an orbit already");
  const bool from_file = !scene.components.empty() && scene.components[0].model == Model::file;
  fields.require(scene.units == Units() || scene.units.gravity() || scene.physics.gravity || from_file, "units",
                 fmt::format("G does not follow from these units; set physics.gravity, or name one each of {}; {}; {}",
                             describe_units(kOfLength), describe_units(kOfTime), describe_units(kOfMass)));
}

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).lexically_normal().parent_path();
}

/// `read(describe, convert)` is called again if there are amounts with units, as the scene's own are known only then.
template <class Read>
Description read_scene(const std::filesystem::path& folder, const Read& read) {
  Description scene;
  const auto describe = [&](TomlFields& fields) { describe_scene(fields, scene, folder); };
  bool has_amounts = false;
  read(describe, [&](const Amount& amount, Dimension /*dimension*/) {
    has_amounts = true;
    return amount.number;
  });
  if (!has_amounts) return scene;
  const Component& first = scene.components.front();
  const Units units =
      scene.units == Units() && first.model == Model::file ? read_body_file(first.file).units : scene.units;
  scene = {};
  read(describe, [&](const Amount& amount, Dimension dimension) { return units.convert(amount, dimension); });
  return scene;
}

}  // namespace

Description parse_scene(std::string_view text, const std::string& name, const std::filesystem::path& folder) {
  return read_scene(folder, [&](const auto&... how) { TomlFields::read(text, name, how...); });
}

Description read_scene_file(const std::filesystem::path& path) {
  return read_scene(folder_of(path), [&](const auto&... how) { TomlFields::read_file(path, how...); });
}

void write_scene_file(const std::filesystem::path& path, const Description& description) {
  Description scene = description;
  OutputFile file(path);
  file.write(TomlFields::write([&](TomlFields& fields) { describe_scene(fields, scene, folder_of(path)); }));
  file.commit();
}

std::string sequel_as_text(Description scene, const std::filesystem::path& snapshot) {
  return TomlFields::write([&](TomlFields& fields) { describe_sequel(fields, scene, folder_of(snapshot)); });
}

void apply_sequel(std::string_view text, const std::filesystem::path& snapshot, Description& scene) {
  TomlFields::read(text, snapshot.string() + ", /Virial/Sequel",
                   [&](TomlFields& fields) { describe_sequel(fields, scene, folder_of(snapshot)); });
}

std::span<const BuiltInScene> built_in_scenes() {
  static const std::vector<BuiltInScene> kScenes = [] {
    const std::initializer_list<std::pair<const char*, std::string_view>> files{
#include "scenes.inc"
    };
    std::vector<BuiltInScene> scenes;
    for (const auto& [name, text] : files)
      scenes.push_back({std::filesystem::path(name).stem(), parse_scene(text, name)});
    return scenes;
  }();
  return kScenes;
}

const BuiltInScene* find_built_in_scene(std::string_view name) {
  const std::span<const BuiltInScene> scenes = built_in_scenes();
  const auto found = std::ranges::find(scenes, name, &BuiltInScene::name);
  return found != scenes.end() ? &*found : nullptr;
}

}  // namespace virial
