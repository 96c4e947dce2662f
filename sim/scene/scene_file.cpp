#include "sim/scene/scene_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/setting_keys.hpp"
#include "sim/io/toml_limits.hpp"
#include "sim/scene/component_keys.hpp"
#include "sim/scene/view_keys.hpp"
#include "sim/sky/solar_system.hpp"

namespace virial {
namespace {

constexpr int kFormatVersion = 1;
constexpr std::size_t kMostEvents = 100'000;
constexpr Range kSteps{0, 1e15};

void describe_orbit(TomlFields& fields, Orbit& orbit) {
  fields.number("mass_ratio", orbit.mass_ratio, {1e-6, 1e6});
  std::optional<double> angle = orbit.impact ? std::optional(orbit.impact->angle) : std::nullopt;
  std::optional<double> speed = orbit.impact ? std::optional(orbit.impact->speed) : std::nullopt;
  fields.number("impact_angle", angle, {0, 90});
  fields.number("impact_speed", speed, {0, 100});
  if (angle || speed) {
    orbit.impact = {angle.value_or(Impact().angle), speed.value_or(Impact().speed)};
    std::optional<double> separation =
        !fields.reading() && orbit.separation > 0 ? std::optional(orbit.separation) : std::nullopt;
    fields.number("separation", separation, kAnyLength);
    orbit.separation = separation.value_or(0);
    return;
  }
  fields.number("pericentre", orbit.pericentre, kAnyLength);
  fields.number("eccentricity", orbit.eccentricity, {0, 1e6});
  if (fields.reading()) orbit.separation = 5 * orbit.pericentre;
  fields.number("separation", orbit.separation, kAnyLength);
}

void describe_edit(TomlFields& fields, BodyEdit& edit) {
  fields.text("body", edit.body);
  fields.require(!edit.body.empty(), "body", "an edit needs a body: its name, or its id like \"id 7\"");
  fields.number("mass", edit.mass, {0, 1e100, kOfMass});
  fields.vector("position", edit.position, kOfLength);
  fields.vector("velocity", edit.velocity, kOfSpeed);
  fields.flag("remove", edit.remove);
}

void describe_action(TomlFields& entry, Event& event, const std::filesystem::path& folder) {
  entry.whole("step", event.step, kSteps);
  std::optional<double> hold = event.hold > 0 ? std::optional(event.hold) : std::nullopt;
  entry.number("hold", hold, kSeconds);
  event.hold = hold.value_or(0);
  describe_settings(entry, "physics", event.physics, Scope::live);
  entry.whole("steps_per_frame", event.steps_per_frame, {1, kMostStepsPerFrame});
  entry.number("resample", event.resample, {1e-9, 1e9});
  describe_module_tables(entry, event.physics, Scope::live);
  entry.table("add", event.add, [&](TomlFields& f, Component& part) { describe_component(f, part, folder); });
  entry.table("edit", event.edit, describe_edit);
}

/// An event that has only a look, and is not timed by step, is a cue.
void describe_events(TomlFields& fields, Description& scene, const std::filesystem::path& folder) {
  std::vector<std::pair<Event, std::optional<double>>> listed;
  for (const Event& event : std::exchange(scene.events, {})) listed.emplace_back(event, std::nullopt);
  for (const Cue& cue : std::exchange(scene.cues, {}))
    listed.emplace_back(Event{.look = cue.look, .time = cue.time},
                        cue.time ? std::nullopt : std::optional(cue.seconds));
  Look look = scene.look;
  LookTotals totals;
  fields.tables("event", listed, [&](TomlFields& entry, std::pair<Event, std::optional<double>>& item) {
    Event& event = item.first;
    entry.require(listed.size() <= kMostEvents, "step", fmt::format("a scene takes {} events at most", kMostEvents));
    entry.number("seconds", item.second, kSeconds);
    entry.number("time", event.time, {.dimension = kOfTime});
    if (entry.reading() || !item.second) describe_action(entry, event, folder);
    entry.table("look", event.look.has_value(), [&](TomlFields& f) {
      const bool has_parts = !event.look || event.look->parts != look.parts;
      look = event.look.value_or(look);
      describe_look(f, look, folder, totals, has_parts);
      event.look = look;
    });
    if (const std::optional<double> seconds = item.second) {
      entry.require(event == Event{.look = look}, "seconds",
                    "an event in seconds has a look and nothing else; time the rest by step or by time");
      entry.require(scene.cues.empty() || *seconds >= scene.cues.back().seconds, "seconds",
                    "events must be in the order of their seconds");
      scene.cues.push_back({*seconds, look});
    } else if (event.time && event == Event{.look = look, .time = event.time}) {
      scene.cues.push_back({0, look, event.time});
    } else {
      entry.require(scene.events.empty() || event.time || event.step >= scene.events.back().step, "step",
                    "events must be in the order of their steps");
      scene.events.push_back(event);
    }
  });
}

void describe_first_look(TomlFields& fields, Look& look, const std::filesystem::path& folder) {
  LookTotals totals;
  fields.table("look", true, [&](TomlFields& table) { describe_look(table, look, folder, totals); });
}

void describe_pending_events(TomlFields& fields, Description& scene, const std::filesystem::path& folder) {
  fields.whole("seed", scene.seed, {});
  fields.count("share_bodies", scene.share_bodies);
  fields.whole("steps_per_frame", scene.steps_per_frame, {1, kMostStepsPerFrame});
  fields.whole("steps", scene.film.steps, kSteps);
  fields.flag("convert", scene.convert);
  fields.count("softening_bodies", scene.softening_bodies);
  fields.table("chosen", scene.chosen_earlier != PhysicsChoices(),
               [&](TomlFields& table) { describe_by_name(table, scene.chosen_earlier, Scope::live); });
  describe_first_look(fields, scene.look, folder);
  describe_events(fields, scene, folder);
  describe_captions(fields, scene.captions);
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
  fields.require(universes > 0 || scene.lattices() == 1, "cosmology",
                 "cosmology.gas makes a new universe, and cannot add gas to a file");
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
  fields.text("group", scene.group);
  fields.count("bodies", scene.bodies);
  fields.count("share_bodies", scene.share_bodies);
  fields.whole("seed", scene.seed, {});
  fields.date("date", scene.date);
  fields.table("units", true, [&](TomlFields& units) {
    units.text("length", scene.units.length);
    units.text("time", scene.units.time);
    units.text("mass", scene.units.mass);
    units.flag("convert", scene.convert);
  });
  fields.table("physics", true, [&](TomlFields& physics) {
    describe_settings(physics, "physics", scene.physics, Scope::all);
    physics.count("softening_bodies", scene.softening_bodies);
    physics.whole("steps_per_frame", scene.steps_per_frame, {1, kMostStepsPerFrame});
  });
  fields.tables("component", scene.components,
                [&](TomlFields& f, Component& part) { describe_component(f, part, folder); });
  describe_universe(fields, scene, folder);
  if (scene.has_real_bodies() && scene.units == Units()) scene.units = solar_units();
  fields.require(!scene.has_real_bodies() || scene.units.are_known(), "units", "the ephemeris needs known units");
  describe_module_tables(fields, scene.physics, Scope::all, {"gas", scene.warmth != Warmth(), [&](TomlFields& gas) {
                                                               describe_warmth(gas, scene.warmth);
                                                             }});
  fields.table("orbit", scene.orbit, describe_orbit);
  describe_first_look(fields, scene.look, folder);
  fields.table("film", scene.film != Film(), [&](TomlFields& film) {
    film.number("start", scene.film.start, kSeconds);
    film.number("seconds", scene.film.seconds, {1e-3, 1e6});
    film.require(scene.film.seconds.value_or(HUGE_VAL) > scene.film.start, "start", "a film must start before it ends");
    film.whole("steps", scene.film.steps, kSteps);
    film.number("speed", scene.film.speed, {1e-6, 1e6});
  });
  describe_pace(fields, scene.pace);
  describe_camera(fields, scene);
  describe_events(fields, scene, folder);
  describe_captions(fields, scene.captions);
  describe_lesson(fields, scene);

  fields.require(!scene.components.empty() && scene.components.size() <= kMostComponents, "component",
                 fmt::format("a scene needs from 1 to {} tables headed [[component]]", kMostComponents));
  fields.require(!scene.orbit || scene.components.size() >= 2, "orbit", "an orbit needs two components");
  fields.require(
      !scene.orbit || scene.components.size() < 2 || !(scene.components[0].orbits() || scene.components[1].orbits()),
      "orbit", "a belt, a ring or a body with elements is on an orbit already");
  const auto pair = std::span(scene.components).first(std::min<std::size_t>(scene.components.size(), 2));
  fields.require(!scene.orbit || !scene.orbit->impact ||
                     std::ranges::all_of(
                         pair, [](const Component& part) { return part.size || part.model == Model::rocky_planet; }),
                 "orbit", "an impact needs two rocky planets, or components with a size");
  fields.require(!scene.orbit || !scene.orbit->mass_ratio ||
                     std::ranges::all_of(pair, [](const Component& part) { return part.mass > 0; }),
                 "orbit", "a mass_ratio needs two components with a mass");
  const bool from_file = !scene.components.empty() && scene.components[0].model == Model::file;
  fields.require(scene.units == Units() || scene.units.gravity() || scene.physics[setting::kGravity] || from_file,
                 "units",
                 fmt::format("G does not follow from these units; set physics.gravity, or name one each of {}; {}; {}",
                             describe_units(kOfLength), describe_units(kOfTime), describe_units(kOfMass)));
}

/// `read(describe, convert)` is called again if there are amounts with units, as the scene's own are known only then.
template <class Read>
Description read_scene(const std::filesystem::path& folder, const Read& read, const Ranks& ranks = {}) {
  Description scene;
  const auto describe = [&](TomlFields& fields) { describe_scene(fields, scene, folder); };
  bool has_amounts = false;
  read(describe, [&](const Amount& amount, Dimension /*dimension*/) {
    has_amounts = true;
    return amount.number;
  });
  if (!has_amounts) return scene;
  const Component& first = scene.components.front();
  const Units units = scene.units == Units() && first.model == Model::file
                          ? read_body_file(first.file, Numbers::in_units, ranks, {.system = first.system}).units
                          : scene.units;
  scene = {};
  read(describe, [&](const Amount& amount, Dimension dimension) { return units.convert(amount, dimension); });
  return scene;
}

}  // namespace

std::string scene_as_text(Description scene, const std::filesystem::path& folder) {
  return TomlFields::write([&](TomlFields& fields) { describe_scene(fields, scene, folder); });
}

Description parse_scene(std::string_view text, const std::string& name, const std::filesystem::path& folder,
                        std::span<const Override> overrides) {
  return read_scene(folder, [&](const auto&... how) { TomlFields::read(text, name, how..., overrides); });
}

Description read_scene_file(const std::filesystem::path& path, std::span<const Override> overrides,
                            const Ranks& ranks) {
  return read_scene(
      folder_of(path), [&](const auto&... how) { TomlFields::read_file(path, how..., overrides); }, ranks);
}

Description overridden(const Description& scene, std::span<const Override> overrides, const std::string& name) {
  const std::filesystem::path here = std::filesystem::current_path();
  Description changed = parse_scene(scene_as_text(scene, here), name, here, overrides);
  changed.amounts = scene.amounts;
  return changed;
}

Description edited(const Description& scene, const Override& change) {
  constexpr std::array<std::string_view, 6> kEitherOr{".semi_major_axis", ".pericentre",  ".mean_anomaly",
                                                      ".pericentre_time", ".temperature", ".internal_energy"};
  std::vector changes{change};
  for (std::size_t i = 0; i < kEitherOr.size() && !change.erases; ++i) {
    if (change.key.ends_with(kEitherOr.at(i)))
      changes.push_back({change.key.substr(0, change.key.rfind('.')).append(kEitherOr.at(i ^ 1U)), "", true});
  }
  const std::filesystem::path here = std::filesystem::current_path();
  const std::string text = scene_as_text(scene, here);
  return read_scene(here, [&](const auto&... how) { TomlFields::read(text, "", how..., changes, true); });
}

std::vector<KeyEntry> keys_of(Description scene) {
  return TomlFields::list([&](TomlFields& fields) { describe_scene(fields, scene, std::filesystem::current_path()); });
}

std::optional<double> number_in(const Description& scene, std::string_view key) {
  return TomlFields::number_at(scene_as_text(scene, "/"), key);
}

void write_scene_file(const std::filesystem::path& path, const Description& description) {
  const std::string text = scene_as_text(description, folder_of(path));
  if (text.size() > kLargestTomlFile) {
    throw Error(fmt::format(
        "cannot write {}: it would be larger than {} MB, and could not be opened; remove some events or tags",
        path.string(), kLargestTomlFile / 1'000'000));
  }
  OutputFile file(path);
  file.write(text);
  file.commit();
}

std::string pending_events_as_text(Description scene, const std::filesystem::path& snapshot) {
  return TomlFields::write([&](TomlFields& fields) { describe_pending_events(fields, scene, folder_of(snapshot)); });
}

void apply_pending_events(std::string_view text, const std::filesystem::path& snapshot, Description& scene) {
  TomlFields::read(text, snapshot.string() + ", /Virial/Sequel",
                   [&](TomlFields& fields) { describe_pending_events(fields, scene, folder_of(snapshot)); });
}

std::string live_settings_as_text(const Physics& physics) {
  PhysicsChoices all;
  for (const SettingDescription* setting : all_settings()) all.choose(*setting, setting->read(physics));
  return TomlFields::write([&](TomlFields& fields) { describe_by_name(fields, all, Scope::live); });
}

PhysicsChoices parse_live_settings(std::string_view text, const Units& units) {
  PhysicsChoices chosen;
  TomlFields::read(
      text, "the setting", [&](TomlFields& fields) { describe_by_name(fields, chosen, Scope::live); },
      [&](const Amount& amount, Dimension dimension) { return units.convert(amount, dimension); });
  if (text.ends_with("field = []")) chosen.set(setting::kFields, std::vector<FixedField>());
  complete_fields(chosen, units);
  chosen.check();
  return chosen;
}

std::span<const BuiltInScene> built_in_scenes() {
  static const std::vector<BuiltInScene> kScenes = [] {
    const std::initializer_list<std::pair<const char*, std::string_view>> files{
#include "scenes.inc"
    };
    std::vector<BuiltInScene> scenes;
    for (const auto& [name, text] : files)
      scenes.push_back({std::filesystem::path(name).stem().string(), parse_scene(text, name), text});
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
