#include "sim/analysis/isolated.hpp"

#include "sim/analysis/structure.hpp"
#include "sim/core/periodic.hpp"

namespace virial {

Isolated::Isolated(Bodies some, const Gravity& of_run) : bodies(std::move(some)), gravity(of_run) {
  if (!of_run.is_periodic()) return;
  gather_round(bodies, circular_mean(bodies, of_run.box), of_run.box);
  gather_round(bodies, wrapped(find_centre(bodies).position, of_run.box), of_run.box);
  gravity.method.boundary = Boundary::open;
  gravity.cosmos = {};
  if (!of_run.expands()) return;
  gravity.constant /= bodies.time * bodies.time;
  flow = of_run.cosmos.rate(bodies.time) * std::sqrt(bodies.time);
}

Bodies Isolated::with_hubble_flow() const {
  Bodies moving = bodies;
  for (std::size_t i = 0; i < moving.size() && flow != 0; ++i) moving.velocity[i] += flow * moving.position[i];
  return moving;
}

}  // namespace virial
