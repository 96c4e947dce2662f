#include "app/start/start_run.hpp"

#include <oneapi/tbb/info.h>

#include <thread>

#include "app/start/tell_user.hpp"
#include "sim/devices.hpp"

namespace virial::app {

// Ranks that share a machine take its GPUs in turn, unless one is named.
Device find_own_device(const RunSpec& spec, Demand demand) {
  const Ranks& ranks = spec.ranks;
  demand.host_sharers = ranks.count_on_machine;
  Device best = find_device(spec.device, demand);
  if (ranks.count_on_machine == 1 || !best.is_gpu) return best;
  std::vector<Device> alike = spec.device == best.id ? std::vector{best} : by_preference(list_devices());
  std::erase_if(alike, [&](const Device& other) { return other.kind != best.kind || other.name != best.name; });
  for (Device& device : alike) device.memory /= divide_up<std::size_t>(ranks.count_on_machine, alike.size());
  return choose_device(alike, alike.at(ranks.own_on_machine % alike.size()).id, demand);
}

namespace {

/// The adaptive integrator computes on the host, so a GPU that has nothing to draw would only add its delays.
bool has_use_for_gpu(const RunSpec& spec, const SceneInfo& info) {
  return info.physics.integrator != Integrator::adaptive || spec.drawing != DrawingMemory() ||
         !info.description.events.empty();
}

/// Ranks that share a machine share its cores, if they are not bound to some.
int own_threads(const RunSpec& spec) {
  if (spec.threads > 0 || spec.ranks.count_on_machine == 1) return spec.threads;
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency() / spec.ranks.count_on_machine), 1,
                    tbb::info::default_concurrency());
}

}  // namespace

Start prepare_run(const RunSpec& spec) {
  const Description description = describe(spec);
  Demand demand{.bodies = description.has_model() ? description.bodies.value_or(0) / spec.ranks.count : 0,
                .drawing = spec.drawing,
                .host_sharers = spec.ranks.count_on_machine};
  find_device(spec.device, demand);
  Scene scene = make_scene(description, spec.source, spec.given.get(), spec.ranks);
  demand.bodies = scene.bodies.size();
  demand.float64 = scene.info.needs_float64();
  const bool stays_on_host = spec.device == "auto" && !has_use_for_gpu(spec, scene.info);
  return {stays_on_host ? find_device("cpu", demand) : find_own_device(spec, demand), own_threads(spec),
          std::move(scene)};
}

Run start_run(const RunSpec& spec, bool takes_steps) {
  const Start start = prepare_run(spec);
  print_notes(start.scene.info, takes_steps);
  return start.run();
}

void print_notes(const SceneInfo& info, bool takes_steps) {
  for (const std::string& note : info.notes) {
    if (!takes_steps || note != info.obstacle) tell_user("note: " + note);
  }
  if (takes_steps) info.require_runnable();
}

}  // namespace virial::app
