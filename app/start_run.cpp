#include "app/start_run.hpp"

#include <fmt/format.h>

#include "sim/devices.hpp"

namespace virial::app {

Start prepare_run(const RunSpec& spec) {
  const Device device = find_device(spec.device);
  const Description description = describe(spec);
  if (description.bodies && description.has_model()) require_room(device, *description.bodies);
  return {device, spec.threads, make_scene(description, spec.source)};
}

Run start_run(const RunSpec& spec) {
  const Start start = prepare_run(spec);
  print_notes(start.scene.info);
  return start.run();
}

void print_notes(const SceneInfo& info) {
  for (const std::string& note : info.notes) fmt::print(stderr, "virial: note: {}\n", note);
}

}  // namespace virial::app
