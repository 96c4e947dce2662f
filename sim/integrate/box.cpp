#include "sim/integrate/box.hpp"

#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/shares.hpp"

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
  if (misfit != nullptr)
    throw Error(fmt::format("a periodic box does not work with {}; --boundary open isolates it", misfit));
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

void gather_round(Bodies& bodies, const Vec3& centre, double box) {
  for (Vec3& place : bodies.position) {
    for (int axis = 0; axis < 3; ++axis) place[axis] -= box * std::round((place[axis] - centre[axis]) / box);
  }
}

Vec3 circular_mean(const Bodies& bodies, double box) {
  const double per_length = 2 * std::numbers::pi / box;
  const Bodies sample = gather_evenly(bodies, Extent::kMostSamples).bodies;
  Vec3 mean;
  for (int axis = 0; axis < 3; ++axis) {
    std::complex<double> sum;
    for (const Vec3& place : sample.position) sum += std::polar(1.0, place[axis] * per_length);
    mean[axis] = std::arg(sum) / per_length;
  }
  return wrapped(mean, box);
}

ReferenceFrame box_frame(const Bodies& bodies, double box) {
  return {.origin = Vec3{box, box, box} / 2,
          .length = power_of_two_above(box / 4),
          .mass = power_of_two_above(total_mass(bodies))};
}

}  // namespace virial
