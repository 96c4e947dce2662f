#include "app/start_run.hpp"

#include "app/tell_user.hpp"
#include "sim/devices.hpp"

namespace virial::app {

Start prepare_run(const RunSpec& spec) {
  const Description description = describe(spec);
  Demand demand{.bodies = description.has_model() ? description.bodies.value_or(0) : 0, .drawing = spec.drawing};
  find_device(spec.device, demand);
  Scene scene = make_scene(description, spec.source, spec.given.get());
  demand.bodies = scene.bodies.size();
  demand.float64 = scene.info.needs_float64();
  return {find_device(spec.device, demand), spec.threads, std::move(scene)};
}

Run start_run(const RunSpec& spec) {
  const Start start = prepare_run(spec);
  print_notes(start.scene.info);
  return start.run();
}

void print_notes(const SceneInfo& info) {
  for (const std::string& note : info.notes) tell_user("note: " + note);
}

}  // namespace virial::app
