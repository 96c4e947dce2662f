#include "app/start_run.hpp"

#include <fmt/format.h>

#include "sim/devices.hpp"

namespace virial::app {

Start prepare_run(const RunSpec& spec) {
  const Device device = choose_device(list_devices(), spec.device);
  if (spec.bodies) require_room(device, *spec.bodies);
  return {device, load_scene(spec)};
}

Simulation start_simulation(const RunSpec& spec) {
  const Start start = prepare_run(spec);
  print_notes(start.scene.info);
  return start.simulation(spec);
}

void print_notes(const SceneInfo& info) {
  for (const std::string& note : info.notes) fmt::print(stderr, "virial: note: {}\n", note);
}

}  // namespace virial::app
