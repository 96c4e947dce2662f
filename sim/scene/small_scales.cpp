#include "sim/scene/small_scales.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/core/numbers.hpp"
#include "sim/core/shares.hpp"
#include "sim/scene/census.hpp"
#include "sim/scene/clumps.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial {
namespace {

class SmallScales {
 public:
  SmallScales(Scene& scene, const PhysicsChoices& chosen)
      : info_(scene.info),
        bodies_(scene.bodies),
        parts_(info_.description.components),
        chosen_(chosen),
        softening_(info_.physics.gravity.softening),
        small_(largest_small_radius(info_.description, chosen, softening_)) {}

  void soften_small_parts(bool seeks_clumps) {
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (parts_[part].model == Model::body || parts_[part].is_belt() || parts_[part].has_softening()) continue;
      if (chosen_[setting::kSoftening] && parts_[part].size.value_or(HUGE_VAL) >= softening_) continue;
      if (seeks_clumps && parts_[part].model == Model::file) soften_clumps(part);
      if (parts_.size() > 1) soften_if_small(part);
    }
    level_domains(bodies_);
    // Bodies that keep changing rungs lose energy, so the longest step should suit most of them.
    if (2 * softened_ > global_count_massive(bodies_) && !chosen_[setting::kDt] && std::isnormal(their_step_))
      info_.physics.dt = std::min(info_.physics.dt, round_down(their_step_));
  }

  /// Single bodies that orbit each other are real, and the softening would spoil their orbits.
  void free_single_bodies() {
    std::vector<std::size_t> single;
    bool has_elements = false;
    for (std::size_t part = 0; part < parts_.size(); ++part) {
      if (parts_[part].model != Model::body || parts_[part].softening.value_or(0) != 0) continue;
      single.push_back(last_of(part));
      has_elements = has_elements || parts_[part].elements;
    }
    const Gravity& gravity = info_.physics.gravity;
    const double axis = least_semi_major_axis(select(bodies_, single), gravity.constant);
    if (axis >= (has_elements ? HUGE_VAL : 10 * softening_)) return;
    bodies_.softening.resize(bodies_.size(), kNoSoftening);
    for (const std::size_t i : single)
      bodies_.softening[i] = gravity.has_gas() ? std::min(softening_, softening_for_orbit(axis)) : 0;
    use_own_softenings();
    if (gravity.has_gas()) return;
    const PhysicsChoices hybrid =
        PhysicsChoices{setting::kOwnSoftening(true), setting::kIntegrator(Integrator::hybrid)}.over(chosen_);
    info_.physics = hybrid.over(fit_physics(bodies_, gravity.constant, softening_, hybrid));
  }

 private:
  /// A snapshot, as the first component, brings origins of its own. They come before those of the others.
  [[nodiscard]] std::size_t last_of(std::size_t part) const {
    std::size_t body = bodies_.size() - 1;
    while (body > 0 && bodies_.lineage_of(body).origin != part) --body;
    return body;
  }

  [[nodiscard]] bool lacks_softening(std::size_t body, std::size_t part) const {
    return (parts_.size() == 1 || bodies_.lineage_of(body).origin == part) && bodies_.mass[body] > 0 &&
           (bodies_.softening.empty() || bodies_.softening[body] < 0);
  }

  [[nodiscard]] std::vector<Vec3> sample_of(std::size_t part) const {
    return gather_some(bodies_, 1000, [&](std::size_t i) { return lacks_softening(i, part); }).bodies.position;
  }

  void use_own_softenings() {
    info_.has_softenings = info_.physics.gravity.method.own_softening = true;
    use_block_steps(info_.physics, chosen_);
  }

  void soften(double median_radius, const auto& is_member) {
    const std::size_t count = global_count_where(bodies_, is_member);
    if (count <= kFewBodies) return;
    const double own = softening_for(median_radius, static_cast<double>(count));
    const double speed =
        std::sqrt(info_.physics.gravity.constant * global_mass_where(bodies_, is_member) / median_radius);
    their_step_ = std::max(their_step_, median_radius / speed / 100);
    softened_ += count;
    bodies_.softening.resize(bodies_.size(), kNoSoftening);
    for (std::size_t i = 0; i < bodies_.size(); ++i) {
      if (is_member(i)) bodies_.softening[i] = own;
    }
    use_own_softenings();
  }

  void soften_clumps(std::size_t part) {
    for (const Clump& clump : find_clumps(sample_of(part), small_)) {
      soften(clump.median_radius,
             [&](std::size_t i) { return lacks_softening(i, part) && clump.holds(bodies_.position[i]); });
    }
  }

  void soften_if_small(std::size_t part) {
    const std::vector<Vec3> sample = sample_of(part);
    const double radius = Extent(sample).radius(0.5);
    if (sample.size() <= kFewBodies || radius >= std::max(small_, softening_)) return;
    if (radius < small_) return soften(radius, [&](std::size_t i) { return lacks_softening(i, part); });
    info_.notes.push_back(fmt::format(
        "component {} is smaller than the softening that was given, and will swell; give it a softening of its own",
        part + 1));
  }

  SceneInfo& info_;
  Bodies& bodies_;
  const std::vector<Component>& parts_;
  const PhysicsChoices& chosen_;
  double softening_;
  double small_;  // a median radius
  std::size_t softened_ = 0;
  double their_step_ = 0;  // the longest that a small part would have by itself
};

}  // namespace

// One that follows the count was made for the scene's own parts, and is no wish of whoever adds a smaller one.
double largest_small_radius(const Description& scene, const PhysicsChoices& chosen, double softening) {
  return !chosen[setting::kSoftening] ? 5 * softening : scene.softening_bodies ? softening : 0;
}

void use_block_steps(Physics& physics, const PhysicsChoices& chosen) {
  if (physics.integrator == Integrator::leapfrog && !chosen[setting::kIntegrator] && physics.gravity.softening > 0)
    physics.integrator = Integrator::block;
}

void soften_point_fields(Gravity& gravity) {
  for (FixedField& field : gravity.fields) {
    if (field.model == FieldModel::point_mass && field.size == 0) field.size = gravity.softening;
  }
}

void resolve_small_scales(Scene& scene, const PhysicsChoices& chosen, const BodyFile& first) {
  Gravity& gravity = scene.info.physics.gravity;
  const bool is_as_saved = first.saved && scene.info.description.components.size() == 1;
  if (gravity.softening == 0 || gravity.has_rock() || is_as_saved) return;
  SmallScales scales(scene, chosen);
  const bool may_differ = chosen[setting::kOwnSoftening] != false;
  const bool is_free = may_differ && !chosen[setting::kSoftening];
  if (may_differ) scales.soften_small_parts(is_free && !first.softening);
  if (!chosen[setting::kSoftening]) soften_point_fields(gravity);
  if (is_free && !chosen[setting::kIntegrator] && !scene.bodies.is_domain()) scales.free_single_bodies();
  if (is_too_heavy(gather_heaviest(scene.bodies).mass[0], scene.bodies, scene.info.physics))
    use_block_steps(scene.info.physics, chosen);
}

}  // namespace virial
