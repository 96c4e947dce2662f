#include "sim/integrate/suitability.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"
#include "sim/settings/refusals.hpp"

namespace virial {

std::size_t most_massive_for(Integrator integrator) {
  if (integrator == Integrator::adaptive) return kMostAdaptiveBodies;
  return integrator == Integrator::wisdom_holman ? kMostPlanets : kMaxBodiesOnRanks;
}

void validate_for(const Physics& physics, const Device& device, std::size_t massive, const Modules& all,
                  const Ranks& ranks, std::size_t bodies) {
  validate(physics);
  const Modules used = used_by(physics, all);
  require_combinable({physics, ranks.are_several(), bodies, !std::ranges::all_of(used, &Module::works_on_host)});
  for (const auto& module : used) module->check(physics);
  if (const std::size_t most = most_massive_for(physics.integrator); massive > most) {
    throw Error(
        fmt::format("the {} integrator takes at most {} bodies with mass, not {}; use hybrid, leapfrog or yoshida4",
                    name_of(physics.integrator), most, massive));
  }
  if (physics.integrator != Integrator::wisdom_holman) return;
  if (!device.has_float64) throw Error(lack_of_float64(device));
  if (massive == 0) throw Error("the wisdom-holman integrator needs a body with mass at the centre");
}

}  // namespace virial
