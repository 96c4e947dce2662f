#include "sim/modules/gravity/gravity.hpp"

#include "sim/modules/gravity/direct/direct.hpp"
#include "sim/modules/gravity/multipole/multipole.hpp"
#include "sim/settings/basic.hpp"

namespace virial {
namespace {

class GravityModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& /*physics*/) const override { return true; }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override {
    return {&setting::kDt,      &setting::kSoftening,  &setting::kOwnSoftening,
            &setting::kGravity, &setting::kIntegrator, &setting::kWeightless,
            &setting::kSolver,  &setting::kAccuracy,   &setting::kPrecision};
  }
  [[nodiscard]] std::size_t working_bytes(const Bodies& /*bodies*/, const ForceMethod& method) const override {
    return method.own_softening ? 56 : 0;
  }
  [[nodiscard]] bool works_on_host() const override { return true; }
  void admit(Bodies& bodies, const Physics& physics) const override {
    complete_softenings(bodies, physics.gravity.softening);
  }
  [[nodiscard]] std::unique_ptr<ForceTerm> make_term(Store& store, Tree& tree,
                                                     const ForceMethod& method) const override {
    return method.solver == Solver::fmm ? make_multipole_term(store, tree) : make_direct_term(store, tree, method);
  }
};

/// Bodies without a softening of their own were given the run's, and go on following it.
bool resoftens(const Bodies& bodies, const Gravity& before, const Gravity& after) {
  return after.method.own_softening && after.softening != before.softening &&
         bodies.ranks().all_reduce_or(std::ranges::count(bodies.softening, before.softening) > 0);
}

}  // namespace

std::shared_ptr<const Module> gravity_module() { return std::make_shared<GravityModule>(); }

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
  if (device.is_gpu) crossovers = {28'000, 30'000, 44'000};
  // Tracers cost a direct sum less than they cost the tree.
  const bool many = std::min(count, 4 * massive) >= crossovers.at(static_cast<std::size_t>(method.accuracy));
  method.solver = many && method.precision == Precision::float32 ? Solver::fmm : Solver::direct;
  return method;
}

std::shared_ptr<const Bodies> sources_of(std::shared_ptr<const Bodies> bodies, const Gravity& gravity) {
  if (gravity.weightless.empty()) return bodies;
  auto sources = std::make_shared<Bodies>(*bodies);
  for (std::size_t i = 0; i < bodies->size(); ++i) {
    const bool is_live =
        gravity.has_gas() && !bodies->gas.empty() && (bodies->type[i] == BodyType::gas || bodies->gas[i].is_new_star());
    if (!is_live && std::ranges::any_of(gravity.weightless, [&](const Part& part) { return part.holds(*bodies, i); }))
      sources->mass[i] = 0;
  }
  return sources;
}

bool changes_sources(const Bodies& constants, const Gravity& before, const Gravity& after) {
  return before.weightless != after.weightless || resoftens(constants, before, after) ||
         (constants.has_softenings() && before.method.own_softening != after.method.own_softening);
}

void adapt_sources(Bodies& bodies, const Gravity& before, const Gravity& after) {
  if (resoftens(bodies, before, after)) std::ranges::replace(bodies.softening, before.softening, after.softening);
}

}  // namespace virial
