#include <array>
#include <tuple>

#include "sim/core/parallel.hpp"
#include "sim/scene/apportion.hpp"
#include "sim/scene/disc.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/spheroid.hpp"

namespace virial {
namespace {

/// Bodies come in pairs mirrored through the centre. Otherwise the few heavy bodies far out in the halo would put the
/// centre of mass, and its motion, well off the disc's.
template <class Sampler>
void add_component(Bodies& bodies, const Sampler& sampler, std::size_t count, double mass, BodyType type,
                   std::uint64_t seed) {
  const std::size_t first = bodies.size();
  bodies.resize(first + count);
  parallel_for((count + 1) / 2, kLightWork, [&](std::size_t pair) {
    Random random(seed + static_cast<std::uint64_t>(type), pair);
    const auto [position, velocity] = sampler.draw(random);
    for (std::size_t i = 2 * pair; i < std::min(count, 2 * pair + 2); ++i) {
      const double side = i % 2 == 0 ? 1 : -1;
      bodies.type[first + i] = type;
      bodies.mass[first + i] = mass / static_cast<double>(count);
      bodies.position[first + i] = side * position;
      bodies.velocity[first + i] = side * velocity;
    }
  });
}

}  // namespace

Bodies make_galaxy(const Galaxy& galaxy, const Sampling& sampling) {
  const double stars = galaxy.disc.mass + galaxy.bulge.mass;
  const double halo_weight = galaxy.halo.mass > 0 ? std::min(galaxy.halo.mass, stars > 0 ? 0.6 * stars : HUGE_VAL) : 0;
  const std::vector<std::size_t> counts =
      apportion(sampling.count, std::array{galaxy.disc.mass, galaxy.bulge.mass, halo_weight});
  const SphericalWell well(galaxy, sampling.gravity, sampling.softening);
  const std::uint64_t seed = Random(sampling.seed).bits();

  Bodies bodies;
  if (counts[0] > 0) {
    const DiscSampler disc(galaxy.disc, well, sampling.gravity, sampling.softening);
    add_component(bodies, disc, counts[0], galaxy.disc.mass, BodyType::disc, seed);
  }
  if (counts[1] > 0) {
    add_component(bodies, SpheroidSampler(galaxy.bulge, well), counts[1], galaxy.bulge.mass, BodyType::bulge, seed);
  }
  if (counts[2] > 0) {
    add_component(bodies, SpheroidSampler(galaxy.halo, well), counts[2], galaxy.halo.mass, BodyType::halo, seed);
  }
  move_to_rest_frame(bodies);
  return bodies;
}

}  // namespace virial
