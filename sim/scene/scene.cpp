#include "sim/scene/scene.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "sim/core/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial {

Physics PhysicsChoices::over(Physics physics) const {
  physics.dt = dt.value_or(physics.dt);
  physics.integrator = integrator.value_or(physics.integrator);
  physics.gravity.constant = gravity.value_or(physics.gravity.constant);
  physics.gravity.softening = softening.value_or(physics.gravity.softening);
  ForceMethod& method = physics.gravity.method;
  method.solver = solver.value_or(method.solver);
  method.precision = precision.value_or(method.precision);
  method.accuracy = accuracy.value_or(method.accuracy);
  return physics;
}

Scene load_scene(const RunSpec& spec) {
  validate(spec.physics.over({}));
  if (const BuiltInScene* built_in = find_built_in_scene(spec.source)) {
    Scene scene = built_in->make(spec);
    scene.info.format = "built-in scene";
    return scene;
  }
  if (!std::filesystem::exists(spec.source)) {
    throw Error(fmt::format("{}: no such file or built-in scene; 'virial scenes' lists the scenes", spec.source));
  }

  BodyFile file = read_body_file(spec.source);
  const std::size_t count = file.bodies.size();
  if (spec.bodies > count) {
    throw Error(fmt::format("{} holds {} bodies, so it cannot be sampled to {}", spec.source, count, *spec.bodies));
  }
  Scene scene{.bodies = spec.bodies ? subsample(file.bodies, *spec.bodies, spec.seed) : std::move(file.bodies),
              .info = {.format = file.format,
                       .time_unit = file.time_unit,
                       .length_unit = file.length_unit,
                       .most_bodies = count,
                       .notes = std::move(file.notes)}};
  scene.saved = file.saved;
  scene.info.physics = file.saved
                           ? file.saved->physics
                           : fit_physics(scene.bodies, spec.physics.gravity.value_or(file.gravity), file.softening);
  return scene;
}

}  // namespace virial
