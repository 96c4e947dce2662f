#include "sim/integrate/suitability.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/integrate/box.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/planets/wisdom_holman.hpp"

namespace virial {

ForceMethod resolve(ForceMethod method, const Device& device, const Bodies& bodies, std::size_t massive) {
  method.own_softening = method.own_softening && bodies.has_softenings();
  return choose_solver(method, device, bodies.whole_size(), massive);
}

// The solvers' measured crossovers; docs/physics.md lists them. Whoever asks for double precision wants more
// than a truncated series gives.
ForceMethod choose_solver(ForceMethod method, const Device& device, std::size_t count, std::size_t massive) {
  if (method.boundary == Boundary::periodic) method.solver = Solver::fmm;
  if (method.solver != Solver::automatic) return method;
  std::array crossovers{2'800U, 3'500U, 9'000U};
  if (device.is_gpu) crossovers = {35'000, 39'000, 53'000};
  // Tracers cost a direct sum less than they cost the tree.
  const bool many = std::min(count, 4 * massive) >= crossovers.at(static_cast<std::size_t>(method.accuracy));
  method.solver = many && method.precision == Precision::float32 ? Solver::fmm : Solver::direct;
  return method;
}

std::size_t most_massive_for(Integrator integrator) {
  if (integrator == Integrator::adaptive) return kMostAdaptiveBodies;
  return integrator == Integrator::wisdom_holman ? kMostPlanets : kMaxBodiesOnRanks;
}

void validate_for(const Physics& physics, const Device& device, std::size_t massive) {
  validate(physics);
  check_box(physics);
  if (const std::size_t most = most_massive_for(physics.integrator); massive > most) {
    throw Error(fmt::format("the {} integrator takes at most {} bodies with mass, not {}; use leapfrog or yoshida4",
                            name_of(physics.integrator), most, massive));
  }
  if (physics.integrator == Integrator::block && physics.gravity.softening == 0 &&
      !physics.gravity.method.own_softening && !(physics.gravity.has_gas() && physics.gravity.constant == 0))
    throw Error("the block integrator sets its steps by the softening, which must not be zero");
  if (physics.gravity.has_gas() && physics.integrator != Integrator::block)
    throw Error(fmt::format("gas needs the block integrator, not {}; --gas off makes it collisionless",
                            name_of(physics.integrator)));
  if (physics.gravity.forms_stars() && physics.gravity.gas_units.megayear == 0)
    throw Error("star-forming gas needs known units of length, time and mass; name them in a scene's [units]");
  if (physics.integrator != Integrator::wisdom_holman) return;
  if (!device.has_float64) throw Error(lack_of_float64(device));
  if (massive == 0 || physics.gravity.has_fields() || physics.gravity.method.own_softening)
    throw Error(
        "the wisdom-holman integrator needs a body with mass at the centre, and takes no fixed field and no own "
        "softenings");
}

std::string fault_of_gas(const Bodies& bodies) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const double energy = bodies.gas.empty() ? -1 : bodies.gas[i].energy;
    if (bodies.type[i] != BodyType::gas || bodies.mass[i] == 0 || (energy >= 0 && is_finite(energy))) continue;
    return fmt::format(
        "body {} is gas, but its internal energy is not known; give --set gas.temperature=KELVINS or --set "
        "gas.internal_energy=U, or else --gas off",
        i + 1);
  }
  return {};
}

void check_gas(const Bodies& bodies) {
  if (const std::string fault = fault_of_gas(bodies); !fault.empty()) throw Error(fault);
}

std::shared_ptr<const Bodies> pulling_of(std::shared_ptr<const Bodies> bodies, const Gravity& gravity) {
  if (gravity.weightless.empty()) return bodies;
  auto pulling = std::make_shared<Bodies>(*bodies);
  for (std::size_t i = 0; i < bodies->size(); ++i) {
    const bool is_live =
        gravity.has_gas() && !bodies->gas.empty() && (bodies->type[i] == BodyType::gas || bodies->gas[i].is_new_star());
    if (!is_live && std::ranges::any_of(gravity.weightless, [&](const Part& part) { return part.holds(*bodies, i); }))
      pulling->mass[i] = 0;
  }
  return pulling;
}

}  // namespace virial
