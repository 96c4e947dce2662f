#include "app/start_run.hpp"

#include <oneapi/tbb/info.h>

#include <thread>

#include "app/tell_user.hpp"
#include "sim/devices.hpp"

namespace virial::app {

namespace {

/// Ranks that share a machine take its GPUs in turn, unless one is named.
Device find_own_device(const RunSpec& spec, const Demand& demand) {
  Device best = find_device(spec.device, demand);
  if (spec.ranks.count_on_machine == 1 || !best.is_gpu || spec.device == best.id) return best;
  std::vector<Device> alike = by_preference(list_devices());
  std::erase_if(alike, [&](const Device& other) { return other.kind != best.kind || other.name != best.name; });
  return choose_device(alike, alike.at(spec.ranks.own_on_machine % alike.size()).id, demand);
}

/// And share its cores, if they are not bound to some.
int own_threads(const RunSpec& spec) {
  if (spec.threads > 0 || spec.ranks.count_on_machine == 1) return spec.threads;
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency() / spec.ranks.count_on_machine), 1,
                    tbb::info::default_concurrency());
}

}  // namespace

Start prepare_run(const RunSpec& spec) {
  const Description description = describe(spec);
  Demand demand{.bodies = description.has_model() ? description.bodies.value_or(0) / spec.ranks.count : 0,
                .drawing = spec.drawing};
  find_device(spec.device, demand);
  Scene scene = make_scene(description, spec.source, spec.given.get(), spec.ranks);
  demand.bodies = scene.bodies.size();
  demand.float64 = scene.info.needs_float64();
  return {find_own_device(spec, demand), own_threads(spec), std::move(scene)};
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
