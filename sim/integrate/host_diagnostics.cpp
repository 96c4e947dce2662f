#include "sim/integrate/host_diagnostics.hpp"

#include "sim/core/reference.hpp"
#include "sim/core/shares.hpp"
#include "sim/modules/fields/field_values.hpp"

namespace virial {

bool tracers_keep_energy(const Bodies& bodies, const Gravity& gravity) {
  int sources = 0;
  for (std::size_t i = 0; i < bodies.size() && sources < 2; ++i) sources += bodies.mass[i] > 0 ? 1 : 0;
  return bodies.ranks().all_reduce(sources) + (gravity.has_fields() ? 1 : 0) == 1;
}

Diagnostics sum_on_host(const Bodies& bodies, const Gravity& gravity) {
  const auto [sources, places] = gather_where(bodies, [&](std::size_t i) { return bodies.mass[i] > 0; });
  const bool with_tracers = tracers_keep_energy(bodies, gravity);
  const FieldSampler fields(gravity);
  const TurningFrame turning = frame_of_fields(gravity).value_or(TurningFrame());
  Diagnostics sum;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    double potential = 0;
    for (std::size_t source = 0; source < sources.size(); ++source) {
      const double distance = std::hypot(norm(sources.position[source] - bodies.position[i]),
                                         std::sqrt(softening2_between(gravity, bodies, i, sources, source)));
      if (places[source] != bodies.place_of(i) && distance > 0)
        potential -= gravity.constant * sources.mass[source] / distance;
    }
    const double fixed = fields.at(bodies.position[i], {}, bodies.time).potential;
    sum = sum + Diagnostics::of_body(bodies.mass[i], bodies.position[i], bodies.velocity[i], potential);
    sum.potential_energy += bodies.mass[i] * fixed;
    if (!with_tracers) continue;
    const Vec3 velocity = bodies.velocity[i] - (places.empty() ? Vec3() : sources.velocity[0]);
    sum.tracer_kinetic_energy += 0.5 * dot(velocity, velocity);
    sum.tracer_potential_energy += potential + fixed;
    sum.tracer_work += turning.work_for(cross(bodies.position[i], velocity), velocity);
  }
  return bodies.ranks().all_reduce(sum);
}

}  // namespace virial
