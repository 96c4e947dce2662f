#include "sim/integrate/hybrid/hybrid_steps.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cfloat>
#include <numeric>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/integrate/hybrid/close_groups.hpp"
#include "sim/integrate/hybrid/hybrid_kernels.inl"
#include "sim/integrate/hybrid/scales.hpp"
#include "sim/integrate/hybrid/shell.hpp"
#include "sim/integrate/hybrid/sun.hpp"
#include "sim/integrate/steppers.hpp"
#include "sim/physics/physics.inl"

namespace virial {
namespace {

/// A swarm with its changeover, its binaries and its close pairs.
struct NearField {
  explicit NearField(Swarm& whole)
      : swarm(whole), neighbourhoods(swarm), changeover(neighbourhoods.changeover()), finder(swarm.active()) {
    all.bodies.resize(swarm.particles.size());
    std::iota(all.bodies.begin(), all.bodies.end(), 0);
    if (swarm.has_sun()) return;  // there are no binaries then
    list_pairs(0);
    swarm.bind(all.pairs, changeover);
  }

  /// Those that may come within the changeover or touch in a drift. Returns false if a body is not finite.
  bool list_pairs(double dt) {
    std::atomic<bool> are_finite = true;
    sweeps.resize(swarm.particles.size());
    parallel_for(sweeps.size(), kBodiesInTask, [&](std::size_t i) {
      if (!is_finite(swarm.particles[i].position + swarm.particles[i].velocity)) are_finite = false;
      sweeps[i] = swarm.sweep_of(swarm.particles[i], dt);
      sweeps[i].radius += kListedBeyond * changeover / 2;
    });
    if (are_finite) all.pairs = finder.find(sweeps, 1'000'000 + 100 * sweeps.size());
    return are_finite;
  }

  Swarm& swarm;
  Neighbourhoods neighbourhoods;
  double changeover;
  PairFinder finder;
  std::vector<Sweep> sweeps;
  CloseGroups::Group all;
};

class HybridSteps final : public Stepper {
 public:
  HybridSteps(Engine& engine, Bodies sources, Physics physics)
      : engine_(engine),
        context_(engine.context()),
        bodies_(std::move(sources)),
        physics_(std::move(physics)),
        numbers_(context_, bodies_.size()),
        staged_(context_, bodies_.size()),
        points_(bodies_.size()),
        accelerations_(bodies_.size()) {}

  void prepare(const Step& /*step*/) override { engine_.sort_rows(); }

  /// Strong encounters of heavy bodies are too rare for any rule to foresee cheaply, so the energy judges each step.
  bool advance(const Step& step) override {
    constexpr int kMostTries = 4;
    constexpr double kMostRefinement = 32;
    const std::vector<Vec3> position = engine_.transfer().read(Vectors::positions);
    const std::vector<Vec3> velocity = engine_.transfer().read(Vectors::velocities);
    if (position != bodies_.position || velocity != bodies_.velocity) sums_.reset();
    bodies_.position = position;
    bodies_.velocity = velocity;
    // A sun's energy would hide that of the encounters, and a turning bar's work is not known here.
    const bool is_judged = !engine_.depends_on_time() && !find_sun(bodies_, physics_.gravity);
    const Diagnostics before = !is_judged ? Diagnostics()
                               : sums_    ? *sums_
                                          : sum_with_close_pairs(engine_, bodies_, step.start);
    sums_.reset();
    double refinement = 1;
    for (int tries = 1;; ++tries) {
      std::optional<Passed> passed = take_substeps(step, refinement);
      if (!passed) return false;
      if (is_judged) sums_ = sum_with_close_pairs(engine_, bodies_, step.request_after(step.dt));
      // Bodies that merge also move in the field of all others.
      if (sums_ && !passed->mergers.empty()) passed->work = sums_->energy() - before.energy();
      const double excess = sums_ ? excess_of(before, *sums_, passed->work) : 0;
      if (!(excess > 1) || tries == kMostTries || refinement == kMostRefinement) {
        report(std::move(*passed), step, engine_);
        return true;
      }
      refinement = std::min(kMostRefinement, refinement * std::clamp(1.3 * std::sqrt(excess), 1.5, 4.0));
      sums_.reset();
      bodies_.position = position;
      bodies_.velocity = velocity;
    }
  }

 private:
  /// The change of energy over what is allowed. The work of bounces is known only roughly.
  [[nodiscard]] double excess_of(const Diagnostics& before, const Diagnostics& after, double work) const {
    const ForceMethod& method = engine_.method();
    const double tolerance = method.solver == Solver::fmm
                                 ? std::array{3e-4, 1e-4, 1e-5}.at(static_cast<std::size_t>(method.accuracy))
                                 : 2e-6;
    const double scale = std::max(std::abs(before.energy()), std::abs(before.potential_energy) / 8);
    return std::abs(after.energy() - before.energy() - work) / (tolerance * scale + 0.05 * std::abs(work));
  }

  /// Leaves the bodies in the open step. Returns nothing if one is not finite.
  std::optional<Passed> take_substeps(const Step& step, double refinement) {
    constexpr double kMostSubsteps = 1e6;
    Swarm swarm(bodies_, physics_, step.start.stop);
    NearField near_field(swarm);
    const double needed = std::max(1.0, std::ceil(std::abs(step.dt) / near_field.neighbourhoods.longest_step(swarm)));
    if (!(needed <= kMostSubsteps))
      throw Error(
          fmt::format("a step of {:g} would need {:.2g} substeps for bodies so close together; try a smaller one",
                      step.dt, needed));
    const auto substeps = static_cast<int>(std::ceil(needed * refinement));
    const double dt = step.dt / substeps;

    Passed passed;
    swarm.count_bulges(1, passed);
    context_.upload(numbers_.data(), swarm.body_numbers().data(), numbers_.size());
    solve(near_field, step.request_after(0), dt);
    for (int done = 1; done <= substeps; ++done) {
      const FieldRequest middle = step.request_after((done - 0.5) * dt);
      kick(near_field, dt / 2, dt / 6, passed);
      if (!near_field.list_pairs(dt)) return std::nullopt;
      context_.end_phase(middle.profile, "neighbours");
      const CloseGroups groups(swarm, near_field.all, near_field.changeover, dt);
      context_.end_phase(middle.profile, "grouping");
      drift(swarm, groups, dt / 2, passed, middle.profile);
      solve(near_field, middle, dt);
      solve(near_field, middle, dt, true);
      kick(near_field, dt / 2, 2 * dt / 3, passed);
      drift(swarm, groups, dt / 2, passed, middle.profile);
      solve(near_field, step.request_after(done < substeps ? done * dt : step.dt), dt);
      kick(near_field, dt / 2, dt / 6, passed);
      swarm.bind(near_field.all.pairs, near_field.changeover);
      if (middle.profile == nullptr) continue;
      middle.profile->count("substeps", 1);
      middle.profile->count("close pairs", static_cast<double>(near_field.all.pairs.size()));
    }
    swarm.count_bulges(-1, passed);
    swarm.write(bodies_);
    for (auto& [lost, kept] : passed.mergers)
      std::tie(lost, kept) = BodyPair(swarm.body_numbers()[lost], swarm.body_numbers()[kept]);
    engine_.set_state(bodies_);
    return is_finite(bodies_) ? std::optional(std::move(passed)) : std::nullopt;
  }

  /// If it `shifts`, the bodies count as moved along the last accelerations, which gives a substep its force
  /// gradient.
  void solve(const NearField& near_field, FieldRequest request, double dt, bool shifts = false) {
    parallel_for(shifts ? points_.size() : 0, kBodiesInTask, [&](std::size_t i) {
      near_field.swarm.particles[i].shift = dt * dt / 24 * far_acceleration(near_field, i, dt / 2);
    });
    // A body that is gone keeps a trace of mass, or a solver that is made now would take it for a tracer for good.
    parallel_for(points_.size(), kBodiesInTask, [&](std::size_t i) {
      const Particle& body = near_field.swarm.particles[i];
      const Vec3 place =
          near_field.swarm.origin() +
          (body.is_tight(dt / 2) ? near_field.swarm.centre_of(body, &Particle::position) : body.position) +
          (shifts ? body.shift : Vec3());
      points_[i] = {{place.x, place.y, place.z}, body.is_gone() ? DBL_MIN : body.mass};
    });
    const Store& store = engine_.store();
    context_.upload(staged_.data(), points_.data(), points_.size());
    context_.run(kernels::place_points, store.size(), staged_, numbers_, store.row_of_body(),
                 std::get<0>(engine_.open_step().after));
    request.changeover = near_field.changeover;
    engine_.evaluate(request);
    auto* listed = reinterpret_cast<kernels::Vector*>(staged_.data());
    context_.run(kernels::list_accelerations, store.size(), numbers_, store.row_of_body(), field_arguments(store),
                 request.unit(), listed);
    context_.download(accelerations_.data(), listed, store.size());
  }

  /// For kicks at this interval. A binary's own far part is in its drift.
  [[nodiscard]] Vec3 far_acceleration(const NearField& near_field, std::size_t i, double interval) const {
    const Particle& body = near_field.swarm.particles[i];
    const Vec3 found = to_host(accelerations_[i]);
    if (body.partner == kNoBody) return body.is_gone() ? Vec3() : found;
    const Particle& other = near_field.swarm.particles[body.partner];
    if (body.is_tight(interval))
      return found + other.mass / (body.mass + other.mass) * (to_host(accelerations_[body.partner]) - found);
    Vec3 offset;
    for (int axis = 0; axis < 3; ++axis)
      offset[axis] = points_[body.partner].position[axis] - points_[i].position[axis];
    const double distance2 = dot(offset, offset);
    return found -
           physics_.gravity.constant * other.mass *
               kernels::far_inverse_cube(kernels::inverse_cube(distance2), distance2, 1 / near_field.changeover, 1.0) *
               offset;
  }

  void kick(const NearField& near_field, double interval, double dt, Passed& passed) {
    Swarm& swarm = near_field.swarm;
    parallel_for(points_.size(), kBodiesInTask,
                 [&](std::size_t i) { swarm.particles[i].velocity += dt * far_acceleration(near_field, i, interval); });
    swarm.kick_by_bulges(near_field.changeover, dt);
    if (swarm.has_sun() && physics_.relativity) swarm.kick_by_relativity(dt, passed);
  }

  void drift(Swarm& swarm, const CloseGroups& groups, double dt, Passed& passed, Profile* profile) {
    if (swarm.has_sun()) swarm.jump(dt / 2);
    const Passed close = groups.advance(swarm, dt);
    passed.add(close);
    if (swarm.has_sun()) {
      swarm.feed_sun(close.mergers, passed);
      swarm.jump(dt / 2);
    }
    context_.end_phase(profile, "close groups");
  }

  Engine& engine_;
  Context& context_;
  Bodies bodies_;
  Physics physics_;
  std::optional<Diagnostics> sums_;  // of those bodies
  Array<unsigned> numbers_;
  Array<kernels::Body> staged_;  // the points on their way in, and the accelerations on their way out
  std::vector<kernels::Body> points_;
  std::vector<kernels::Vector> accelerations_;
};

}  // namespace

std::unique_ptr<Stepper> make_hybrid_steps(Engine& engine, const Bodies& sources, const Physics& physics) {
  return std::make_unique<HybridSteps>(engine, sources, physics);
}

Diagnostics sum_with_close_pairs(Engine& engine, const Bodies& bodies, FieldRequest request) {
  // Without gravity no body is a sun, and none is bound.
  Physics physics{request.gravity};
  physics.gravity.constant = 0;
  Swarm swarm(bodies, physics, request.stop);
  const NearField near_field(swarm);
  request.changeover = near_field.changeover;
  Diagnostics sums = engine.diagnostics(request);
  for (const auto& [first, second] : near_field.all.pairs) {
    const Particle& a = swarm.particles[first];
    const Particle& b = swarm.particles[second];
    const double distance2 =
        dot(b.position - a.position, b.position - a.position) + a.half_softening2 + b.half_softening2;
    const double whole = distance2 > 0 ? 1 / std::sqrt(distance2) : 0;
    sums.potential_energy -= request.gravity.constant * a.mass * b.mass *
                             (whole - kernels::far_inverse(distance2, 1 / near_field.changeover, 1.0));
  }
  return sums;
}

double hybrid_substep(const Bodies& bodies, const Physics& physics) {
  Swarm swarm(bodies, physics, {});
  return NearField(swarm).neighbourhoods.longest_step(swarm);
}

}  // namespace virial
