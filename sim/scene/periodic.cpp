#include "sim/scene/periodic.hpp"

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/numbers.hpp"
#include "sim/integrate/box.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial {
namespace {

/// Hubble's constant follows from the mean density, so the two agree whatever the units are.
Cosmos cosmos_of(const Scene& scene, const BodyFile& source, double box, double gravity) {
  const std::optional<Cosmology>& stated = scene.info.description.cosmology;
  Cosmos cosmos = stated ? stated->cosmos() : source.cosmos;
  if (!(cosmos.matter > 0))
    throw Error("the file does not give omega_matter; open it from a scene that has a [cosmology]");
  cosmos.hubble =
      std::sqrt(8 * std::numbers::pi / 3 * gravity * total_mass(scene.bodies) / std::pow(box, 3) / cosmos.matter);
  if (!std::isnormal(cosmos.hubble)) throw Error("an expanding box needs mass and gravity");
  if (!cosmos.reaches(1)) throw Error("with these omegas the universe had no big bang");
  return cosmos;
}

}  // namespace

double usual_cosmic_step(double side) { return round_down(std::min(0.02, 0.8 / side)); }

std::function<double(double)> linear_power(const Description& scene, double scale_factor) {
  if (!scene.is_universe() || !scene.cosmology) return {};
  return [spectrum = LinearSpectrum(*scene.cosmology),
          growth = scene.cosmology->cosmos().growth(scale_factor)](double k) { return growth * growth * spectrum(k); };
}

Physics fit_box(Scene& scene, const BodyFile& source, double gravity) {
  SceneInfo& info = scene.info;
  Bodies& bodies = scene.bodies;
  const double box = info.description.physics.box.value_or(source.box);
  if (!(box > 0 && is_finite(box))) throw Error("the source has no box of a positive size; give one with --box");
  wrap_into_box(bodies, box);
  if (scene.saved && scene.saved->physics.gravity.box == box) return scene.saved->physics;
  scene.saved.reset();

  const double side = std::cbrt(static_cast<double>(bodies.size()));
  const double softening = source.softening.value_or(round_down(box / side / 20));
  Physics physics{{gravity, softening, {.boundary = Boundary::periodic}}};
  physics.gravity.box = box;
  if (source.scale_factor == 0) {
    physics.dt = fit_physics(bodies, gravity, softening, {}).dt;
    return physics;
  }
  physics.gravity.cosmos = cosmos_of(scene, source, box, gravity);
  if (!physics.gravity.cosmos.reaches(1e50))
    info.notes.emplace_back("this universe recollapses, and a run ends before it turns round");
  physics.dt = usual_cosmic_step(side);
  bodies.time = source.scale_factor;
  if (const double factor = source.has_peculiar_velocities ? 1 / std::sqrt(bodies.time) : 1; factor != 1) {
    for (Vec3& velocity : bodies.velocity) velocity = factor * velocity;
  }
  info.units.cosmic = {info.units.cosmic.hubble, bodies.time, std::sqrt(bodies.time)};
  return physics;
}

}  // namespace virial
