#pragma once

#include "sim/integrate/simulation.hpp"
#include "sim/scene/scene.hpp"

namespace virial::app {

struct Start {
  Device device;
  Scene scene;

  [[nodiscard]] Simulation simulation(const RunSpec& spec) const {
    return {scene.bodies, spec.physics.over(scene.info.physics), device, spec.threads, scene.saved};
  }
};

/// Finds the device and makes the bodies. A count that cannot fit is refused before any are made.
Start prepare_run(const RunSpec& spec);

/// Both steps at once, with the notes printed, for commands that need nothing else of the scene.
Simulation start_simulation(const RunSpec& spec);

/// Tells the user on standard error what was assumed about the source.
void print_notes(const SceneInfo& info);

}  // namespace virial::app
