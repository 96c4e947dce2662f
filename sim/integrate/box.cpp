#include "sim/integrate/box.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"

namespace virial {

void check_box(const Physics& physics) {
  const Gravity& gravity = physics.gravity;
  if (!gravity.is_periodic()) return;
  if (!(gravity.box > 0 && is_finite(gravity.box)))
    throw Error("a periodic run needs a box of a positive size; give --box");
  const char* misfit = physics.steps_on_host()                      ? "the adaptive and wisdom-holman integrators"
                       : gravity.method.solver == Solver::direct    ? "the direct solver"
                       : !gravity.fields.empty()                    ? "fixed fields"
                       : physics.merging                            ? "merging"
                       : gravity.expands() && gravity.forms_stars() ? "star formation while it expands"
                                                                    : nullptr;
  if (misfit != nullptr) throw Error(fmt::format("a periodic box does not work with {}", misfit));
}

bool are_in_box(const Bodies& bodies, double box) {
  return std::ranges::all_of(bodies.position, [&](const Vec3& x) {
    return std::min({x.x, x.y, x.z}) >= 0 && std::max({x.x, x.y, x.z}) <= box;
  });
}

void wrap_into_box(Bodies& bodies, double box) {
  parallel_for(bodies.size(), kLightWork,
               [&](std::size_t i) { bodies.position[i] = wrapped(bodies.position[i], box); });
}

ReferenceFrame box_frame(const Bodies& bodies, double box) {
  return {.origin = Vec3{box, box, box} / 2,
          .length = power_of_two_above(box / 4),
          .mass = power_of_two_above(total_mass(bodies))};
}

}  // namespace virial
