#include "sim/integrate/steppers.hpp"

#include "sim/integrate/block_steps.hpp"
#include "sim/integrate/extrapolation.hpp"
#include "sim/integrate/hybrid/hybrid_steps.hpp"
#include "sim/integrate/leapfrogs.hpp"
#include "sim/integrate/planets/planet_steps.hpp"

namespace virial {
namespace {

class AdaptiveSteps final : public Stepper {
 public:
  AdaptiveSteps(Engine& engine, Physics physics, Bodies sources)
      : engine_(engine), physics_(std::move(physics)), bodies_(std::move(sources)) {}

  bool advance(const Step& step) override {
    bodies_.time = step.start.time;
    bodies_.position = engine_.transfer().read(Vectors::positions);
    bodies_.velocity = engine_.transfer().read(Vectors::velocities);
    report(advance_adaptively(bodies_, physics_, step.dt, step.start.stop), step, engine_);
    engine_.set_state(bodies_);
    return is_finite(bodies_);
  }

 private:
  Engine& engine_;
  Physics physics_;
  Bodies bodies_;
};

}  // namespace

std::unique_ptr<Stepper> make_stepper(Engine& engine, const Physics& physics, const Bodies& sources,
                                      bool has_substeps) {
  const bool is_alone = !sources.is_domain();
  switch (physics.integrator) {
    case Integrator::adaptive:
      return std::make_unique<AdaptiveSteps>(engine, physics, sources);
    case Integrator::wisdom_holman:
      return make_planet_steps(engine, sources, physics);
    case Integrator::hybrid:
      return make_hybrid_steps(engine, sources, physics);
    case Integrator::yoshida4:
      return make_leapfrogs(engine, yoshida4_fractions);
    case Integrator::leapfrog:
      return has_substeps ? make_block_steps(engine, sources, Rungs::shared)
                          : make_leapfrogs(engine, [](const Step&) { return std::vector{1.0}; });
    default:
      return is_alone ? make_block_steps(engine, sources, Rungs::own) : make_leapfrogs(engine, [&](const Step& step) {
        const unsigned count = count_shared_substeps(engine, sources, step.start, step.dt);
        return std::vector(count, 1.0 / count);
      });
  }
}

void report(Passed passed, const Step& step, Engine& engine) {
  engine.count_evaluations(passed.evaluations);
  engine.mergers() = std::move(passed.mergers);
  step.gains.work += passed.work;
  step.gains.tracer_work += passed.tracer_work;
}

std::size_t stepper_bytes(Integrator integrator) {
  return integrator == Integrator::block    ? 16
         : integrator == Integrator::hybrid ? sizeof(kernels::Body) + sizeof(unsigned)
                                            : 0;
}

}  // namespace virial
