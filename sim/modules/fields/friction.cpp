#include "sim/modules/fields/friction.hpp"

#include <algorithm>
#include <numbers>

#include "sim/core/centre.hpp"
#include "sim/core/shares.hpp"
#include "sim/modules/fields/field_kernels.inl"
#include "sim/modules/fields/field_kernels_float64.inl"
#include "sim/modules/fields/field_values.hpp"
#include "sim/modules/fields/fields.hpp"

namespace virial {
namespace {

/// By the isotropic Jeans equation, for the field's density under all fields' gravity. It is taken at a latitude of 45
/// degrees, as in galpy.
kernels::Dispersions jeans_dispersions(const FixedField& field, const Gravity& gravity) {
  constexpr int kStepsInEntry = 8;
  const double first = std::log(1e-3 * field.size);
  const double entry = std::log(1e7) / (kernels::kDispersions - 1);
  const Vec3 outward{0.5, 0.5, 1 / std::numbers::sqrt2};
  const kernels::Potentials potentials = potentials_of(field, gravity, 0);
  const FieldSampler all(gravity);
  kernels::Dispersions table{static_cast<float>(first), static_cast<float>(1 / entry)};
  double pressure = 0;
  double outer_weight = 0;
  for (int step = kStepsInEntry * (kernels::kDispersions + 7); step >= 0; --step) {
    const double radius = std::exp(first + entry * step / kStepsInEntry);
    const double density = kernels::source_of_potentials(&potentials, to_kernel(radius * outward).axis, 1e-3 * radius);
    const double circular2 = std::abs(radius * dot(all.at(field.position, radius * outward, 0).acceleration, outward));
    const double weight = std::max(density, 0.0) * circular2;
    pressure += (weight + std::exchange(outer_weight, weight)) / 2 * entry / kStepsInEntry;
    if (step % kStepsInEntry != 0 || step / kStepsInEntry >= kernels::kDispersions) continue;
    const double variance = density > 0 ? pressure / density : circular2 / 2;
    table.values[step / kStepsInEntry] = static_cast<float>(std::log(2 * variance + 1e-300));
  }
  return table;
}

kernels::Dispersions in_frame(kernels::Dispersions table, const FieldRequest& request) {
  table.first -= static_cast<float>(std::log(request.frame.length));
  for (float& value : table.values) value -= static_cast<float>(2 * std::log(request.speed_unit()));
  return table;
}

struct Remnant {
  Centre centre;
  double mass = 0;
  double radius = 0;
  double central_potential = 0;
};

/// What the bodies hold together, if their potential is spherical about their densest place.
Remnant find_remnant(const Bodies& bodies, const Gravity& gravity) {
  constexpr int kMostRounds = 20;
  Remnant remnant{find_centre(bodies)};
  std::vector<std::pair<double, std::size_t>> held;
  for (std::size_t i = 0; i < bodies.size(); ++i)
    held.emplace_back(std::hypot(norm(bodies.position[i] - remnant.centre.position), gravity.softening) + 1e-300, i);
  std::ranges::sort(held);
  for (int round = 0; round < kMostRounds && !held.empty(); ++round) {
    double outer = 0;
    for (const auto& [radius, i] : held) outer += bodies.mass[i] / radius;
    Remnant next{{remnant.centre.position, {}}, 0, 0, -gravity.constant * outer};
    double inner = 0;
    std::vector<std::pair<double, std::size_t>> bound;
    for (const auto& [radius, i] : held) {
      outer -= bodies.mass[i] / radius;
      const double speed = norm(bodies.velocity[i] - remnant.centre.velocity);
      if (speed * speed / 2 < gravity.constant * (inner / radius + outer)) {
        bound.emplace_back(radius, i);
        next.mass += bodies.mass[i];
        next.radius = radius;
        next.centre.velocity += bodies.mass[i] / next.mass * (bodies.velocity[i] - next.centre.velocity);
      }
      inner += bodies.mass[i];
    }
    remnant = next;
    if (std::exchange(held, bound).size() == bound.size()) break;
  }
  return remnant;
}

class Friction final : public Updater {
 public:
  Friction(Engine& engine, const Bodies& constants, const Gravity& gravity);

  void close_step(const FieldRequest& end, double dt, Ledger& gains) override {
    const TurningFrame turning = frame_of_fields(end.gravity).value_or(TurningFrame());
    const auto energy = [&] {
      const Diagnostics sums = engine_.sum_motion();
      return sums.kinetic_energy - turning.work_for(sums.angular_momentum, sums.momentum);
    };
    const double before = energy();
    slow(end, dt);
    gains.work += energy() - before;
  }

 private:
  void slow(const FieldRequest& request, double dt);
  void slow_satellite(const FieldRequest& request, double dt, Sample& sample) const;

  Engine& engine_;
  std::vector<FixedField> fields_;  // that have any
  std::vector<kernels::Dispersions> dispersions_;
  std::vector<Sample> components_;  // each with the mass of the whole
};

Friction::Friction(Engine& engine, const Bodies& constants, const Gravity& gravity) : engine_(engine) {
  constexpr std::size_t kSampled = 1024;
  std::ranges::copy_if(gravity.fields, std::back_inserter(fields_), &FixedField::has_friction);
  for (const FixedField& field : fields_) dispersions_.push_back(jeans_dispersions(field, gravity));
  for (int origin = 0, last = global_last_origin(constants); origin <= last; ++origin) {
    const auto is_member = [&](std::size_t i) {
      return constants.mass[i] > 0 && constants.lineage_of(i).origin == origin;
    };
    Sample sample = gather_some(constants, kSampled, is_member);
    if (sample.places.size() <= kFewBodies) continue;
    double mass = 0;
    for (std::size_t i = 0; i < constants.size(); ++i) mass += is_member(i) ? constants.mass[i] : 0;
    const double factor = constants.ranks().all_reduce(mass) / global_mass(sample.bodies);
    for (double& own : sample.bodies.mass) own *= factor;
    components_.push_back(std::move(sample));
  }
}

void Friction::slow(const FieldRequest& request, double dt) {
  Store& store = engine_.store();
  const double speed = request.speed_unit();
  const double length = request.frame.length;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const double loss = request.gravity.constant * fields_[i].friction * (dt / length) / (speed * length);
    const auto run = [&](const auto& kernel) {
      engine_.context().run(kernel, {store.size(), 256}, store[kPositionAndMass], store[kVelocity],
                            potentials_in_frame(fields_[i], request), in_frame(dispersions_[i], request), 1 / speed,
                            loss);
    };
    engine_.method().is_float64() ? run(kernels::slow_in_float64_potentials) : run(kernels::slow_in_float32_potentials);
  }
  for (Sample& sample : components_) slow_satellite(request, dt, sample);
}

void Friction::slow_satellite(const FieldRequest& request, double dt, Sample& sample) const {
  const Gravity& gravity = request.gravity;
  const std::vector<Motion> motion = engine_.read_motion(sample.places, false);
  std::ranges::transform(motion, sample.bodies.position.begin(), &Motion::position);
  std::ranges::transform(motion, sample.bodies.velocity.begin(), &Motion::velocity);
  if (!is_finite(sample.bodies)) return;  // the step is about to fail
  const auto [centre, mass, radius, central_potential] = find_remnant(sample.bodies, gravity);
  if (mass == 0) return;
  double rate = 0;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const kernels::Potentials potentials = potentials_of(fields_[i], gravity, request.time);
    rate += gravity.constant * mass * fields_[i].friction *
            kernels::friction_rate(&potentials, &dispersions_[i], to_kernel(centre.position - fields_[i].position).axis,
                                   norm(centre.velocity));
  }
  const double core = -gravity.constant * mass / central_potential;
  const kernels::BoundRegion region{to_kernel(centre.position), to_kernel(centre.velocity), 1 / core,
                                    1 / std::sqrt(-central_potential), std::pow(radius / core, 2)};
  Store& store = engine_.store();
  engine_.context().run(kernels::kick_bound_bodies, store.size(), store[kPositionAndMass], store[kVelocity], region,
                        to_kernel(std::expm1(-rate * dt) * centre.velocity));
}

}  // namespace

std::unique_ptr<Updater> make_friction(Engine& engine, const Bodies& constants, const Gravity& gravity) {
  return std::make_unique<Friction>(engine, constants, gravity);
}

}  // namespace virial
