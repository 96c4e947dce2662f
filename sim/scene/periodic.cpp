#include "sim/scene/periodic.hpp"

#include <fmt/format.h>

#include <numbers>

#include "common/errors.hpp"
#include "sim/core/numbers.hpp"
#include "sim/integrate/box.hpp"
#include "sim/scene/fit_physics.hpp"

namespace virial {
namespace {

/// Gadget's initial conditions often leave it to a file of parameters. Zero unless the bodies fill a cube of a round
/// side.
double guess_box(Scene& scene) {
  Vec3 far;
  for (const Vec3& place : scene.bodies.position)
    far = {std::max(far.x, place.x), std::max(far.y, place.y), std::max(far.z, place.z)};
  for (int axis = 0; axis < 3; ++axis) far[axis] = scene.bodies.ranks().most(far[axis]);
  const auto [least, most] = std::minmax({far.x, far.y, far.z});
  const double box = most > 0 ? round_to_two_digits(most) : 0;
  if (most > 1.001 * box || least < 0.99 * box) return 0;
  scene.info.notes.push_back(
      fmt::format("the file gives no box; its bodies fill one of {:g} (--box sets another)", box));
  return box;
}

/// Hubble's constant follows from the mean density, so the two agree whatever the units are.
Cosmos cosmos_of(Scene& scene, const BodyFile& source, double box, double gravity) {
  const std::optional<Cosmology>& stated = scene.info.description.cosmology;
  const double matter_rate2 = 8 * std::numbers::pi / 3 * gravity * total_mass(scene.bodies) / std::pow(box, 3);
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

double usual_cosmic_step(double side) { return round_down(std::min(0.02, 1.6 / side)); }

std::function<double(double)> linear_power(const Description& scene, double scale_factor) {
  if (!scene.is_universe() || !scene.cosmology) return {};
  return [spectrum = LinearSpectrum(*scene.cosmology),
          growth = scene.cosmology->cosmos().growth(scale_factor)](double k) { return growth * growth * spectrum(k); };
}

Physics fit_box(Scene& scene, const BodyFile& source, double gravity) {
  SceneInfo& info = scene.info;
  Bodies& bodies = scene.bodies;
  double box = info.description.physics.box.value_or(source.box);
  if (box == 0 && source.scale_factor > 0) box = guess_box(scene);
  if (!(box > 0 && is_finite(box))) throw Error("the source has no box of a positive size; give one with --box");
  wrap_into_box(bodies, box);
  if (scene.saved && scene.saved->physics.gravity.box == box) return scene.saved->physics;
  scene.saved.reset();

  const double side = std::cbrt(static_cast<double>(bodies.whole_size()));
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
