#include "sim/ranks/coverage.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/scene/description.hpp"

namespace virial {

void refuse_on_ranks(std::string_view what) {
  throw UsageError(fmt::format("several ranks do not cover {}; one rank does", what));
}

void require_covered(const Physics& physics, std::size_t bodies) {
  constexpr std::size_t kMostDirect = 200'000;  // for every rank needs them all
  const ForceMethod& method = physics.gravity.method;
  if (physics.gravity.has_gas()) refuse_on_ranks("gas (--gas off makes it collisionless)");
  if (physics.steps_on_host()) refuse_on_ranks(fmt::format("the {} integrator", name_of(physics.integrator)));
  if (physics.merging) refuse_on_ranks("merging");
  if (!physics.gravity.weightless.empty()) refuse_on_ranks("weightless parts");
  if (bodies > kMostDirect && !physics.gravity.is_periodic() && (method.solver == Solver::direct || method.is_wide()))
    refuse_on_ranks(fmt::format("the direct solver or double precision for more than {} bodies", kMostDirect));
}

void require_covered(const Description& scene) {
  const std::size_t bodies = scene.bodies.value_or(0);
  Physics physics = scene.physics.over(Physics());
  for (const Component& part : scene.components) {
    if (part.model == Model::cloud || (part.has_gas() && !scene.physics.gas)) refuse_on_ranks("gas");
  }
  require_covered(physics, bodies);
  for (const Event& event : scene.events) {
    if (event.changes_bodies()) refuse_on_ranks("events that add, edit or resample bodies");
    require_covered(physics = event.physics.over(physics), bodies);
  }
}

}  // namespace virial
