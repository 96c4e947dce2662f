#pragma once

#include "sim/scene/run.hpp"

namespace virial::app {

struct Start {
  Device device;
  int threads = 0;
  Scene scene;

  [[nodiscard]] Run run() const { return {scene, device, threads}; }
  /// Without the scene's events.
  [[nodiscard]] Simulation simulation() const {
    return {scene.bodies, scene.info.physics, device, threads, scene.saved};
  }
};

/// Finds the device and makes the bodies. A count that cannot fit is refused before any are made.
Start prepare_run(const RunSpec& spec);

/// Both steps at once, with the notes printed, for commands that need nothing else of the scene.
Run start_run(const RunSpec& spec);

/// Tells the user on standard error what was assumed about the source.
void print_notes(const SceneInfo& info);

}  // namespace virial::app
