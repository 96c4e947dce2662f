#include "sim/scene/periodic.hpp"

#include <fmt/format.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/numbers.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/shares.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial {
namespace {

/// For a file that says nothing of a universe, and is given one. Tipsy's box is centred, and its time is the scale
/// factor.
void place_in_universe(Scene& scene, BodyFile& source, const Cosmology& cosmology) {
  const bool is_tipsy = source.velocities == Velocities::comoving;
  Bodies& bodies = scene.bodies;
  source.scale_factor = is_tipsy && bodies.time > 0 ? bodies.time : 1 / (1 + cosmology.redshift);
  const auto is_beyond_unit_box = [&](std::size_t i) { return norm(bodies.position[i]) > 0.9; };
  source.box = scene.info.description.physics[setting::kBox].value_or(
      is_tipsy && global_count_where(bodies, is_beyond_unit_box) == 0 ? 1
      : source.box > 0                                                ? source.box
                                                                      : cosmology.box);
  if (is_tipsy) place(bodies, {source.box / 2 * Vec3{1, 1, 1}});
  scene.info.notes.push_back(
      fmt::format("it expands from the scale factor {:g} in a box of {:g}, and its velocities are taken for {}",
                  source.scale_factor, source.box, is_tipsy ? "comoving ones, dx/dt" : "Gadget's"));
}

/// Hubble's constant follows from the mean density, so the two agree whatever the units are.
Cosmos cosmos_of(Scene& scene, const BodyFile& source, double box, double gravity) {
  const std::optional<Cosmology>& stated = scene.info.description.cosmology;
  const double matter_rate2 = 8 * std::numbers::pi / 3 * gravity * global_mass(scene.bodies) / std::pow(box, 3);
  Cosmos cosmos = stated ? stated->cosmos() : source.cosmos;
  if (!(cosmos.matter > 0)) {
    Units units = scene.info.units;
    units.cosmic = {1};
    if (!units.length.ends_with("/h"))
      throw Error("the file gives no omega_matter; open it from a scene that has a [cosmology]");
    cosmos.matter =
        matter_rate2 / std::pow(units.convert({100, "km/s"}, kOfSpeed) / units.convert({1, "Mpc/h"}, kOfLength), 2);
    cosmos.lambda = 1 - cosmos.matter;
    scene.info.notes.push_back(
        fmt::format("the file gives no omegas; its density is {:.3f} of the critical, and space is taken to be flat",
                    cosmos.matter));
  }
  cosmos.hubble = std::sqrt(matter_rate2 / cosmos.matter);
  if (!std::isnormal(cosmos.hubble)) throw Error("an expanding box needs mass and gravity");
  if (!cosmos.reaches(1)) throw Error("with these omegas the universe had no big bang");
  return cosmos;
}

}  // namespace

bool can_expand(const BodyFile& file) {
  return file.scale_factor > 0 && file.box > 0 && (file.cosmos.matter > 0 || file.units.length.ends_with("/h"));
}

std::function<double(double)> linear_power(const Description& scene, double scale_factor) {
  if (!scene.is_universe() || !scene.cosmology) return {};
  return [spectrum = LinearSpectrum(*scene.cosmology),
          growth = scene.cosmology->cosmos().growth(scale_factor)](double k) { return growth * growth * spectrum(k); };
}

Physics fit_box(Scene& scene, BodyFile source, double gravity, const PhysicsChoices& chosen) {
  constexpr double kLongestStep = 0.02;  // in ln(a); haloes' centres converge with it under block steps
  SceneInfo& info = scene.info;
  Bodies& bodies = scene.bodies;
  if (const auto& cosmology = info.description.cosmology; cosmology && source.scale_factor == 0 && !source.cosmological)
    place_in_universe(scene, source, *cosmology);
  const double box = chosen[setting::kBox].value_or(source.box);
  if (!(box > 0 && is_finite(box))) throw Error("the source has no box of a positive size; give one with --box");
  wrap_into_box(bodies, box);
  if (source.saved && source.saved->physics.gravity.box == box &&
      source.saved->physics.gravity.expands() == (source.scale_factor > 0))
    return source.saved->physics;
  scene.saved.reset();

  const double side = std::cbrt(static_cast<double>(bodies.whole_size()));
  const double softening = source.softening.value_or(round_down(box / side / 20));
  Physics physics{{gravity, softening, {.boundary = Boundary::periodic}}};
  physics.gravity.box = box;
  if (source.scale_factor == 0) {
    const Physics fitted =
        fit_physics(bodies, gravity, softening, chosen.over(PhysicsChoices{setting::kBoundary(Boundary::periodic)}),
                    {.has_samples = true});
    physics.dt = fitted.dt;
    physics.integrator = fitted.integrator;
    return physics;
  }
  physics.gravity.cosmos = cosmos_of(scene, source, box, gravity);
  if (!physics.gravity.cosmos.reaches(1e50))
    info.notes.emplace_back("this universe recollapses, and a run ends before it turns round");
  physics.integrator = chosen[setting::kIntegrator].value_or(chosen[setting::kSoftening] == 0 ? Integrator::leapfrog
                                                                                              : Integrator::block);
  physics.dt = physics.integrator == Integrator::block ? kLongestStep : round_down(std::min(kLongestStep, 1.6 / side));
  bodies.time = source.scale_factor;
  if (source.velocities != Velocities::gadget) {
    const double factor = std::pow(bodies.time, source.velocities == Velocities::peculiar ? -0.5 : 0.5);
    for (Vec3& velocity : bodies.velocity) velocity = factor * velocity;
  }
  info.units = units_at(info.units, physics.gravity, bodies.time);
  return physics;
}

}  // namespace virial
