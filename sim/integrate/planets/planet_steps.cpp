#include "sim/integrate/planets/planet_steps.hpp"

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/integrate/planets/tracer_kernels_float64.inl"
#include "sim/integrate/planets/wisdom_holman.hpp"

namespace virial {
namespace {

void note_end(const Bodies& planets, int end, std::vector<kernels::Planet>& listed, kernels::PlanetStep& step) {
  for (std::size_t i = 0; i < planets.size(); ++i) {
    const kernels::Vector offset = to_kernel(planets.position[i] - planets.position[0]);
    listed[i].ends[end] = {to_kernel(planets.position[i]), to_kernel(planets.velocity[i])};
    listed[i].from_centre[end] = offset;
    step.recoil[end] = add_attraction(step.recoil[end], offset, -listed[i].gm, step.softening2);
  }
}

/// A planet in a close encounter at either end keeps its cubic, as its acceleration there says little of the step.
void find_bulges(std::vector<kernels::Planet>& listed, const kernels::PlanetStep& step) {
  parallel_for(listed.size(), 64, [&](std::size_t i) {
    kernels::Planet& own = listed[i];
    const Vec3 move = to_host(own.ends[1].position) - to_host(own.ends[0].position);
    std::array<Vec3, 2> bulges;
    for (int end = 0; end < 2; ++end) {
      kernels::Vector acceleration{};
      for (const kernels::Planet& other : listed)
        acceleration = add_attraction(acceleration, plus(other.ends[end].position, -1, own.ends[end].position),
                                      other.gm, step.softening2);
      const Vec3 of_cubic =
          6 * move - step.dt * (4 * to_host(own.ends[end].velocity) + 2 * to_host(own.ends[1 - end].velocity));
      bulges.at(end) = (step.dt * step.dt * to_host(acceleration) + (end == 0 ? -1 : 1) * of_cubic) / 2;
    }
    if (norm(bulges[0]) + norm(bulges[1]) > norm(move)) return;
    std::ranges::transform(bulges, own.bulges, [](const Vec3& bulge) { return to_kernel(bulge); });
  });
}

class PlanetSteps final : public Stepper {
 public:
  PlanetSteps(Engine& engine, const Bodies& constants, const Physics& physics)
      : engine_(engine), physics_(physics), unresolved_(engine.context(), 1), unfinished_(engine.context(), 1) {
    const bool merging = physics.merging;
    const std::vector<double>& masses = constants.mass;
    for (std::uint32_t body = 0; body < masses.size(); ++body) {
      if (masses[body] > 0 || (merging && constants.radius_of(body) > 0)) numbers_.push_back(body);
    }
    std::iter_swap(numbers_.begin(), std::ranges::max_element(numbers_, {}, [&](auto body) { return masses[body]; }));
    for (const std::uint32_t body : numbers_) {
      if (constants.globes.contains(body)) planets_.globes[planets_.size()] = constants.globes.at(body);
      planets_.add(masses[body], {}, {});
    }
    listed_ = {engine.context(), numbers_.size()};
    engine.context().zero_words(unresolved_.data(), 1);
  }

  bool advance(const Step& whole) override {
    const FieldRequest& start = whole.start;
    const double dt = whole.dt;
    engine_.outdate_accelerations();
    engine_.count_evaluations(2 * std::uint64_t{engine_.store().size()});
    throw_if_stopped(start.stop);
    const Gravity& gravity = start.gravity;
    planets_.time = start.time;
    planets_.position = engine_.transfer().read(Vectors::positions, 1, numbers_);
    planets_.velocity = engine_.transfer().read(Vectors::velocities, 1, numbers_);
    kernels::PlanetStep step{.dt = dt,
                             .softening2 = gravity.softening * gravity.softening,
                             .per_light_speed = physics_.per_light_speed(),
                             .turn = gravity.method.accuracy == Accuracy::high ? 0.015 : 0.03,
                             .planets = numbers_.size(),
                             .needs_substeps = has_companion(planets_) || has_corrections(planets_, physics_) ||
                                                       gravity.method.accuracy == Accuracy::high
                                                   ? 1U
                                                   : 0U};
    std::vector<kernels::Planet> listed(numbers_.size());
    for (std::size_t i = 0; i < listed.size(); ++i)
      listed[i] = {.gm = gravity.constant * planets_.mass[i],
                   .radius = physics_.merging ? planets_.radius_of(i) : 0,
                   .body = numbers_[i]};
    for (const auto& [i, globe] : planets_.globes) listed[i].oblateness = oblateness_of(globe);
    note_end(planets_, 0, listed, step);
    const Passed passed = advance_planets(planets_, physics_, dt, start.stop);
    whole.gains.work += passed.work;
    for (const auto& [lost, kept] : passed.mergers) engine_.mergers().emplace_back(numbers_[lost], numbers_[kept]);
    if (!is_finite(planets_)) return false;
    note_end(planets_, 1, listed, step);

    Context& context = engine_.context();
    const Store& store = engine_.store();
    if (store.size() > listed.size()) find_bulges(listed, step);
    context.upload(listed_.data(), listed.data(), listed.size());
    const Engine::OpenStep open = engine_.open_step();
    if (store.size() > listed.size()) step_tracers(step, open, start.stop);
    context.run(kernels::place_planets, listed.size(), std::get<0>(open.before), store.row_of_body(), listed_,
                open.after);
    return true;
  }

  std::string warning() override {
    if (engine_.context().download(unresolved_.data()) == 0) return {};
    return "a tracer stayed nearer to a mass than its substeps can follow; try a smaller step or some softening";
  }

 private:
  /// A display's driver resets a GPU whose launch lasts two seconds. So a launch takes only so many substeps, of only
  /// as many tracers as the last ones showed there is time for. No result depends on either.
  void step_tracers(const kernels::PlanetStep& step, const Engine::OpenStep& open, const std::stop_token& stop) {
    constexpr double kSeconds = 0.05;
    Context& context = engine_.context();
    const unsigned rows = engine_.store().size();
    const auto substeps = static_cast<unsigned>(std::max<std::uint64_t>(4096 / step.planets, 4));
    if (std::exchange(slice_dt_, step.dt) != step.dt) slice_ = 256 * context.units();
    for (unsigned first = 0, count = 0; first < rows; first += count) {
      count = std::min(slice_, rows - first);
      if (!std::exchange(is_clear_, false) || count > progress_.size()) {
        progress_.fit(context, count);
        context.zero_words(progress_.data(), 2 * progress_.size());
        context.zero_words(unfinished_.data(), 1);
      }
      double longest = 0;
      const auto launch = [&](const auto& kernel, const auto&... arguments) {
        throw_if_stopped(stop);
        const Stopwatch stopwatch;
        context.run(kernel, {count, 256}, open.before, listed_, step, open.after, first, arguments..., open.failed);
        const unsigned unfinished = context.download(unfinished_.data());
        longest = std::max(longest, stopwatch.seconds());
        is_clear_ = unfinished == 0;
        return unfinished;
      };
      unsigned unfinished = step.needs_substeps != 0 ? 1 : launch(kernels::map_tracers, progress_, unfinished_);
      for (unsigned taken = 0; unfinished == std::max(taken, 1U); taken += substeps)
        unfinished = launch(kernels::substep_tracers, taken, taken + substeps, progress_, unfinished_, unresolved_);
      if (longest > 2 * kSeconds) slice_ = std::max(count / 2, 256 * context.units());
      if (longest < kSeconds && count == slice_) slice_ = std::min(2 * count, rows);
    }
  }

  Engine& engine_;
  Physics physics_;
  std::vector<std::uint32_t> numbers_;  // the heaviest first
  Bodies planets_;
  Array<kernels::Planet> listed_;
  Array<unsigned> unresolved_;
  Array<unsigned> unfinished_;
  Array<double> progress_;
  bool is_clear_ = false;  // those two hold only zeros
  unsigned slice_ = 0;
  double slice_dt_ = NAN;
};

}  // namespace

std::unique_ptr<Stepper> make_planet_steps(Engine& engine, const Bodies& constants, const Physics& physics) {
  return std::make_unique<PlanetSteps>(engine, constants, physics);
}

}  // namespace virial
