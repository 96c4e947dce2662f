#include "sim/modules/fields/field_values.hpp"

#include <algorithm>
#include <numbers>

#include "sim/modules/fields/potentials.inl"
#include "sim/state/columns.hpp"

namespace virial {
namespace {

using kernels::Potential;

/// MWPotential2014 (Bovy 2015), where the Sun's distance and circular speed are 1. Each part is given its share of the
/// pull there.
std::array<Potential, 3> milky_way() {
  std::array<Potential, 3> parts{{{kernels::kBulgePotential, 0.05, 1.9 / 8, 0},
                                  {kernels::kDiscPotential, 0.6, 3.0 / 8, 0.28 / 8},
                                  {kernels::kNfwPotential, 0.35, 16.0 / 8, 0}}};
  for (Potential& part : parts) {
    const kernels::Potentials alone{.cosine = 1, .count = 1, .parts = {{part.shape, 1, part.size, part.height}}};
    std::array<double, 4> field{};
    kernels::field_of_potentials(&alone, std::array{1.0, 0.0, 0.0}.data(), field.data());
    part.amount /= -field[0];
  }
  return parts;
}

Potential single_potential(const FixedField& field, double gravity) {
  const double amount = gravity * field.mass;
  switch (field.model) {
    case FieldModel::hernquist:
      return {kernels::kHernquistPotential, amount, field.size, 0};
    case FieldModel::nfw:
      return {kernels::kNfwPotential, amount, field.size, 0};
    case FieldModel::miyamoto_nagai:
      return {kernels::kDiscPotential, amount, field.size, field.height};
    case FieldModel::logarithmic:
      return {kernels::kLogarithmicPotential, field.speed * field.speed, field.size, field.flattening};
    case FieldModel::bar:
      return {kernels::kNeedlePotential, amount, field.size, field.height};
    default:
      return {kernels::kDiscPotential, amount, 0, field.size};
  }
}

bool has_cusp(const Potential& part) {
  return part.shape == kernels::kHernquistPotential || part.shape == kernels::kNfwPotential ||
         part.shape == kernels::kBulgePotential;
}

void turn(kernels::Potentials& potentials, const FixedField& field, double time) {
  const double turns = field.angle / 360 + (field.period != 0 ? time / field.period : 0);
  const double angle = 2 * std::numbers::pi * (turns - std::round(turns));
  potentials.cosine = std::cos(angle);
  potentials.sine = std::sin(angle);
}

}  // namespace

kernels::Potentials potentials_of(const FixedField& field, const Gravity& gravity, double time, double length,
                                  double potential) {
  kernels::Potentials potentials{to_kernel(field.position), 1 / length};
  turn(potentials, field, time);
  if (field.model == FieldModel::milky_way) {
    static const std::array<Potential, 3> kParts = milky_way();
    for (const Potential& part : kParts) {
      potentials.parts[potentials.count++] = {part.shape, part.amount * field.speed * field.speed * field.size,
                                              part.size * field.size, part.height * field.size};
    }
  } else {
    potentials.parts[potentials.count++] = single_potential(field, gravity.constant);
  }
  for (Potential& part : std::span(potentials.parts, potentials.count)) {
    // Gas settles on a cusp's very point, where no step is short enough.
    if (gravity.has_gas() && has_cusp(part)) part.height = gravity.softening;
    const double per_length = part.shape == kernels::kLogarithmicPotential ? 1 : 1 / length;
    part = {part.shape, field.strength * part.amount * per_length / potential, part.size / length,
            part.height * per_length};
  }
  return potentials;
}

FieldSampler::FieldSampler(const Gravity& gravity) {
  std::ranges::copy_if(gravity.fields, std::back_inserter(fields_), &FixedField::acts);
  for (const FixedField& field : fields_) potentials_.push_back(potentials_of(field, gravity, 0));
}

FieldSampler::~FieldSampler() = default;

FieldValue FieldSampler::at(const Vec3& position, const Vec3& shift, double time) const {
  FieldValue sum;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    kernels::Potentials potentials = potentials_[i];
    if (fields_[i].period != 0) turn(potentials, fields_[i], time);
    std::array<double, 4> value{};
    kernels::field_of_potentials(&potentials, to_kernel(position - fields_[i].position + shift).axis, value.data());
    const Vec3 acceleration{value[0], value[1], value[2]};
    sum = {sum.acceleration + acceleration, sum.potential - value[3], sum.magnitudes + norm(acceleration)};
  }
  return sum;
}

std::vector<FieldCore> cores_of(const Gravity& gravity) {
  std::vector<FieldCore> cores;
  for (const FixedField& field : gravity.fields) {
    const double size = gravity.softening > 0 ? std::min(field.size, gravity.softening) : field.size;
    if (!field.acts() || size == 0) continue;
    const kernels::Potentials potentials = potentials_of(field, gravity, 0);
    const double height = size / 16;
    std::array<double, 4> value{};
    kernels::field_of_potentials(&potentials, std::array{0.0, 0.0, height}.data(), value.data());
    cores.push_back({field.position, size, std::sqrt(std::abs(value[2]) / height)});
  }
  return cores;
}

std::optional<TurningFrame> frame_of_fields(const Gravity& gravity) {
  const auto bar = std::ranges::find_if(gravity.fields, [](auto& field) { return field.acts() && field.period != 0; });
  if (bar == gravity.fields.end()) return TurningFrame();
  const auto stands_still = [&](const FixedField& field) {
    return !field.acts() || (field.position.x == bar->position.x && field.position.y == bar->position.y &&
                             (field.model != FieldModel::bar || field.period == bar->period));
  };
  if (!std::ranges::all_of(gravity.fields, stands_still)) return std::nullopt;
  return TurningFrame{bar->position, 2 * std::numbers::pi / bar->period};
}

ReferenceFrame fit_frame(const Bodies& bodies, const Gravity& gravity) {
  ReferenceFrame frame = fit_frame(bodies);
  if (gravity.fields.empty()) return frame;
  frame.velocity = {};
  const bool have_mass = global_count_massive(bodies) > 0;
  for (const FixedField& field : gravity.fields) {
    if (bodies.whole_size() == 1)
      frame.length = power_of_two_above(std::max(norm(frame.origin - field.position), field.size));
    const double mass = field.mass + field.speed * field.speed * field.size / gravity.unit();
    frame.mass = std::max(have_mass ? frame.mass : 0, power_of_two_above(mass));
  }
  return frame;
}

}  // namespace virial
