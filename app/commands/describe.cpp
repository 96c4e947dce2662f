// The commands that describe something without running it.

#include <fmt/format.h>

#include "app/commands/commands.hpp"
#include "app/commands/report.hpp"
#include "app/start/start_run.hpp"
#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/setting_keys.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/settings/refusals.hpp"

namespace virial::app {

void info(const RunSpec& spec, const CommandOptions& options) {
  const Scene scene = prepare_run(spec).scene;
  print_notes(scene.info);
  const Physics& physics = scene.info.physics;
  const CosmicFactors& stored = scene.info.made_physical;  // the centre is given as the file has it
  Report report{{"source", spec.source},
                {"format", scene.info.format},
                {"bodies", scene.bodies.size()},
                {"mass", global_mass(scene.bodies)},
                {"centre_of_mass", to_report(global_centre_of_mass(scene.bodies) / stored.length)},
                {"centre_of_mass_velocity", to_report(global_centre_of_mass_velocity(scene.bodies) / stored.speed)},
                {"time", scene.bodies.time},
                {"length_unit", scene.info.units.length},
                {"time_unit", scene.info.units.time},
                {"mass_unit", scene.info.units.mass},
                {"gravity", physics.gravity.constant},
                {"softening", physics.gravity.softening},
                {"dt", physics.dt},
                {"integrator", name_of(physics.integrator)},
                {"precision", name_of(physics.gravity.method.precision)},
                {"gas", name_of(physics.gravity.method.gas)},
                {"boundary", name_of(physics.gravity.method.boundary)},
                {"own_softening", physics.gravity.method.own_softening},
                {"relativity", physics.relativity}};
  add_date(report, scene.info.units, scene.bodies.time);
  print_report(report, options.json);
}

void devices(const RunSpec& /*spec*/, const CommandOptions& options) {
  Report list = Report::array();
  for (const Device& device : list_devices()) {
    list.push_back({{"id", device.id},
                    {"name", device.name},
                    {"available", device.available()},
                    {"reason", device.reason},
                    {"memory_bytes", device.memory},
                    {"drives_display", device.drives_display},
                    {"double_precision", device.has_float64}});
    if (options.json) continue;
    fmt::print("{:<9} {:<28} {}\n", device.id, device.name, describe_fitness(device));
  }
  if (options.json) print_report({{"devices", list}}, true);
}

void settings(const RunSpec& /*spec*/, const CommandOptions& /*options*/) {
  fmt::print("{}\n{}", settings_as_markdown(), refusals_as_markdown());
}

void scenes(const RunSpec& spec, const CommandOptions& options) {
  if (!options.output.empty()) {
    if (extension_of(options.output) != ".toml") throw UsageError("a scene is TOML, so -o must end in .toml");
    if (std::filesystem::exists(options.output)) throw Error(fmt::format("{} exists already", options.output.string()));
    const bool needs_units = !spec.amounts.empty();
    return write_scene_file(options.output, needs_units ? load_scene(spec).info.description : describe(spec));
  }
  for (const BuiltInScene& scene : built_in_scenes()) fmt::print("{:<20} {}\n", scene.name, scene.description.summary);
}

}  // namespace virial::app
