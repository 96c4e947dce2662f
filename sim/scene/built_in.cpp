#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "sim/scene/models.hpp"
#include "sim/scene/placement.hpp"
#include "sim/scene/scene.hpp"

namespace virial {
namespace {

Scene make_collision(const RunSpec& spec) {
  constexpr double kGravity = 4.498502e-12;  // kpc, solar masses and Myr
  const std::size_t count = spec.bodies.value_or(100'000);
  const double softening = std::round(30 * std::cbrt(1e5 / std::clamp(static_cast<double>(count), 5e3, 2e6))) / 100;
  Scene scene{.info = {.physics = {.gravity = {kGravity, softening}, .dt = 0.5},
                       .steps_per_frame = 2,
                       .time_unit = "Myr",
                       .length_unit = "kpc",
                       .view_radius = 42}};
  // No disc is in equilibrium without gravity, or under a softening that dwarfs it; it then starts as for a milder one.
  Gravity gravity = spec.physics.over(scene.info.physics).gravity;
  gravity.softening = std::min(gravity.softening, 2.0);
  if (gravity.constant == 0) gravity.constant = kGravity;

  const Galaxy galaxy{.disc = {4.5e10, 3.2, 0.35, 1.3}, .bulge = {1e10, 0.7, 6}, .halo = {3.2e11, 14, 55}};
  const double mass = galaxy.disc.mass + galaxy.bulge.mass + galaxy.halo.mass;
  Placement first{.inclination = 15, .node = 120};
  Placement second{.inclination = 55, .node = 50};
  put_on_orbit({.pericentre = 11, .eccentricity = 0.9, .separation = 62}, gravity.constant, {mass, mass}, first,
               second);
  place(make_galaxy(galaxy, {count - count / 2, 2 * spec.seed, gravity.constant, gravity.softening}), first,
        scene.bodies);
  place(make_galaxy(galaxy, {count / 2, 2 * spec.seed + 1, gravity.constant, gravity.softening}), second, scene.bodies);
  return scene;
}

Scene make_plummer_scene(const RunSpec& spec) {
  const Sampling sampling{spec.bodies.value_or(10'000), spec.seed, spec.physics.gravity.value_or(1)};
  return {.bodies = make_plummer(1, 3 * std::numbers::pi / 16, sampling),
          .info = {.physics = {.gravity = {1, 0.01}, .dt = 1.0 / 128}}};
}

constexpr std::array kScenes{
    BuiltInScene{"collision", "Two disc galaxies with dark haloes pass, throw out tails and merge", make_collision},
    BuiltInScene{"plummer", "A star cluster in equilibrium, in Hénon units", make_plummer_scene},
};

}  // namespace

std::span<const BuiltInScene> built_in_scenes() { return kScenes; }

const BuiltInScene* find_built_in_scene(std::string_view name) {
  const auto* found = std::ranges::find(kScenes, name, &BuiltInScene::name);
  return found != kScenes.end() ? found : nullptr;
}

}  // namespace virial
