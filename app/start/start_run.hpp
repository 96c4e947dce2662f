#pragma once

#include "sim/devices.hpp"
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

Device find_own_device(const RunSpec& spec, Demand demand = {});

/// Finds the device and makes the bodies. A count that cannot fit is refused before any are made.
Start prepare_run(const RunSpec& spec);

/// Both steps at once, with the notes printed, for commands that need nothing else of the scene.
Run start_run(const RunSpec& spec, bool takes_steps = false);

/// Tells the user on standard error what was assumed about the source. For a command that takes steps, it throws
/// what stands in their way.
void print_notes(const SceneInfo& info, bool takes_steps = false);

}  // namespace virial::app
