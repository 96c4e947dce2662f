#include "sim/scene/scene.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "common/errors.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/scene/assembly.hpp"
#include "sim/scene/check_events.hpp"
#include "sim/scene/clocks.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/settings/refusals.hpp"

namespace virial {
namespace {

bool is_scene_file(const std::string& source) { return extension_of(source) == ".toml"; }

Description read_source(const std::string& source, std::span<const Override> overrides, const Ranks& ranks) {
  if (const BuiltInScene* built_in = find_built_in_scene(source))
    return overrides.empty() ? built_in->description : parse_scene(built_in->text, source, {}, overrides);
  const std::optional<std::filesystem::path> file = find_snapshot(source);
  if (!file && !std::filesystem::exists(source)) {
    std::vector<const char*> names;
    for (const BuiltInScene& scene : built_in_scenes()) names.push_back(scene.name.c_str());
    const char* nearest = nearest_word(source, names);
    throw Error(fmt::format(
        "{}: no such file or built-in scene; {}", source,
        nearest != nullptr ? fmt::format("did you mean {}?", nearest) : "'virial scenes' lists the scenes"));
  }
  if (is_scene_file(source)) return read_scene_file(source, overrides, ranks);
  Description description{.title = std::filesystem::path(source).filename().string(),
                          .components = {{.model = Model::file, .file = source}}};
  if (file) apply_pending_events(read_pending_events(*file), *file, description);
  return overrides.empty() ? description : overridden(description, overrides, source);
}

/// As far as it shows before there are bodies.
void check_for_ranks(const Description& scene) {
  for (const Component& part : scene.components) {
    if (part.model == Model::cloud || ((part.has_gas() || scene.lattices() > 1) && !scene.physics[setting::kGas]))
      refuse(Refused::gas_on_ranks);
  }
  Physics physics = scene.physics.over(Physics());
  const auto check = [&] {
    Physics fitted = physics;
    fitted.gravity.softening = 1;  // which is not known yet
    require_combinable({fitted, true, scene.bodies.value_or(0)});
  };
  check();
  for (const Event& event : scene.events) {
    if (event.changes_bodies()) refuse(Refused::edits_on_ranks);
    physics = event.physics.over(physics);
    check();
  }
}

void choose_from_catalogues(Description& scene, const RunSpec& spec) {
  const auto is_file = [](const Component& part) { return part.model == Model::file; };
  const auto files = std::ranges::count_if(scene.components, is_file);
  if (spec.date && files == 0 && !scene.has_real_bodies())
    throw UsageError(fmt::format("{} has no epoch, so it cannot start on another date", spec.source));
  if (spec.date) scene.date = spec.date;
  if (spec.system.empty()) return;
  auto table = std::ranges::find_if(scene.components, [](const Component& part) { return !part.system.empty(); });
  if (table == scene.components.end()) table = std::ranges::find_if(scene.components, is_file);
  if (files == 0)
    throw UsageError(fmt::format("{} has no table of exoplanets, so no system can be chosen", spec.source));
  table->system = spec.system;
}

/// So that a mistake shows at once, and not in front of an audience.
void try_controls(const Description& scene, const std::string& source) {
  if (scene.comparison) overridden(scene, {&scene.comparison->difference, 1}, source + ", comparison");
  for (const Slider& slider : scene.sliders) {
    for (const double end : {slider.low, slider.high})
      overridden(scene, std::array{Override{slider.key, fmt::format("{}", end)}}, source + ", slider");
  }
}

}  // namespace

bool SceneInfo::needs_float64() const {
  Physics now = physics;
  return now.needs_float64() || std::ranges::any_of(description.events, [&](const Event& event) {
           return (now = event.physics.over(now)).needs_float64();
         });
}

double SceneInfo::seconds_at(double time) const {
  const double seconds =
      physics.gravity.step_between(first_time, time) / (physics.dt * description.steps_per_frame * kFramesPerSecond);
  return std::isnan(seconds) ? -1e6 : std::clamp(seconds, -1e6, 1e6);
}

Caption SceneInfo::in_seconds(Caption caption) const {
  constexpr double kRounding = 1e-6;
  if (!caption.from_time || !caption.to_time) return caption;
  caption.from = seconds_at(*caption.from_time) - kRounding;
  caption.to = seconds_at(*caption.to_time);
  return caption;
}

double SceneInfo::length() const {
  double seconds = description.length();
  for (const Caption& caption : description.captions) seconds = std::max(seconds, in_seconds(caption).to);
  return description.film.seconds.value_or(seconds);
}

void SceneInfo::require_runnable() const {
  if (!obstacle.empty()) throw Error(obstacle);
}

Description describe(const RunSpec& spec) {
  spec.physics.check();
  const Description* held = spec.scene ? spec.scene.get() : spec.given ? &spec.given->scene : nullptr;
  Description description = held == nullptr          ? read_source(spec.source, spec.overrides, spec.ranks)
                            : spec.overrides.empty() ? *held
                                                     : overridden(*held, spec.overrides, spec.source);
  try_controls(description, spec.source);
  if (spec.bodies) {
    description.bodies = spec.bodies;
    description.share_bodies.reset();
  }
  if (!spec.ranks.are_several() && description.bodies > kMaxBodies)
    throw UsageError(fmt::format("{} bodies are more than the limit of {} for one process",
                                 description.bodies.value_or(0), kMaxBodies));
  description.seed = spec.seed.value_or(description.seed);

  choose_from_catalogues(description, spec);
  description.choose(spec.physics);
  description.amounts = spec.amounts;
  if (spec.convert && *spec.convert != description.converts()) description.convert = spec.convert;
  if (spec.cosmology && description.cosmology) description.cosmology = spec.cosmology;
  if (spec.physics[setting::kBox] == 0.0) throw UsageError("the box must be positive (got 0)");
  if (spec.encounter) set_encounter(description, *spec.encounter);
  return description;
}

Scene make_scene(const Description& description, const std::string& source, const Given* given, const Ranks& ranks) {
  if (ranks.are_several()) check_for_ranks(description);
  Scene scene = assemble(description, source, given, ranks);
  if (find_built_in_scene(source) != nullptr) scene.info.format = "built-in scene";
  if (is_scene_file(source)) {
    scene.info.format = "scene file";
    scene.info.inputs.emplace_back(source);
  }
  scene.info.first_time = scene.bodies.time;
  check_events(scene);
  if (!scene.info.obstacle.empty()) scene.info.notes.push_back(scene.info.obstacle);
  return scene;
}

}  // namespace virial
