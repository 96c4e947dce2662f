#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "sim/core/parallel.hpp"
#include "sim/scene/apportion.hpp"
#include "sim/scene/disc.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/spheroid.hpp"

namespace virial {
namespace {

struct Population {
  std::size_t count;
  Stretch own;        // of its bodies, those that this rank makes
  std::size_t first;  // where they go
  double mass;
  BodyType type;
  std::uint64_t seed;
};

/// Bodies come in pairs mirrored through the centre. Otherwise the few heavy bodies far out in the halo would put the
/// centre of mass, and its motion, well off the disc's.
template <class Sampler>
void draw_part(Bodies& bodies, const Sampler& sampler, const Population& part) {
  parallel_for((part.own.end + 1) / 2 - part.own.first / 2, kLightWork, [&](std::size_t own_pair) {
    const std::size_t pair = part.own.first / 2 + own_pair;
    Random random(part.seed, pair);
    const auto [position, velocity] = sampler.draw(random);
    for (std::size_t i = std::max(part.own.first, 2 * pair); i < std::min(part.own.end, 2 * pair + 2); ++i) {
      const std::size_t body = part.first + i - part.own.first;
      const double side = i % 2 == 0 ? 1 : -1;
      bodies.type[body] = part.type;
      bodies.mass[body] = part.mass / static_cast<double>(part.count);
      bodies.position[body] = side * position;
      bodies.velocity[body] = side * velocity;
    }
  });
}

/// Smooth, between -1 and 1, with features a unit wide.
double value_noise(std::uint64_t seed, double x, double y) {
  const auto corner = [&](double dx, double dy) {
    const auto cell = static_cast<std::int64_t>(std::floor(x) + dx + 65536 * (std::floor(y) + dy));
    return Random(seed, cell).uniform(-1, 1);
  };
  const auto ease = [](double t) { return t * t * (3 - 2 * t); };
  const double across = ease(x - std::floor(x));
  return std::lerp(std::lerp(corner(0, 0), corner(1, 0), across), std::lerp(corner(0, 1), corner(1, 1), across),
                   ease(y - std::floor(y)));
}

/// Of the arms, at a radius in scale lengths.
double twist_at(double radius) { return 2.6 * std::log(0.3 + radius); }

void turn_about_axis(Vec3& position, Vec3& velocity, double angle) {
  for (Vec3* vector : {&position, &velocity})
    *vector = {vector->x * std::cos(angle) - vector->y * std::sin(angle),
               vector->x * std::sin(angle) + vector->y * std::cos(angle), vector->z};
}

/// Turns a body about the axis, toward the nearer arm and the nearest of its spurs. That keeps its orbit. Returns how
/// near the arm's ridge it was, from 0 to 1.
double gather_in_arms(Vec3& position, Vec3& velocity, double scale_radius, double strength, double spurs,
                      std::uint64_t seed) {
  const double radius = std::hypot(position.x, position.y) / scale_radius;
  const double azimuth = std::atan2(position.y, position.x);
  const double wound = azimuth + twist_at(radius);
  const double loose = azimuth + 0.45 * twist_at(radius);
  const auto ripple = [&](std::uint64_t octave, double waves, double angle) {
    return value_noise(seed + octave, waves * radius * std::cos(angle), waves * radius * std::sin(angle)) /
           (waves * (radius + 0.3));
  };
  const double phase = 2 * (wound + 0.5 * ripple(0, 1.1, wound));
  const double turn =
      std::tanh(4 * radius * radius) *
      (spurs * (0.9 * ripple(1, 2.3, loose) + 0.75 * ripple(2, 6, loose) + 0.5 * ripple(3, 15, azimuth)) -
       strength * std::sin(phase) / 2);
  turn_about_axis(position, velocity, turn);
  return (1 + std::cos(phase)) / 2;
}

/// Some of the gas is stars already, which have run ahead of the arms where they were born.
void give_arms(Bodies& bodies, const Population& part, const Disc& disc, const Galaxy& galaxy, double gravity,
               std::uint64_t seed) {
  constexpr double kYoungFraction = 0.08;
  if (disc.arms == 0) return;
  const bool is_gas = part.type == BodyType::gas;
  const double scale_radius = galaxy.gas_disc.mass > 0 ? galaxy.gas_disc.scale_radius : disc.scale_radius;
  const double oldest = 12 * std::sqrt(std::pow(scale_radius, 3) / (gravity * (galaxy.mass() - galaxy.halo.mass)));
  if (is_gas) bodies.gas.resize(bodies.size());
  parallel_for(part.own.size(), kLightWork, [&](std::size_t i) {
    const std::size_t body = part.first + i;
    Random random(~part.seed - 1, part.own.first + i);
    const double ridge = gather_in_arms(bodies.position[body], bodies.velocity[body], scale_radius, disc.arms,
                                        is_gas ? disc.arms : 0, seed);
    if (!is_gas || random.uniform() > kYoungFraction * disc.arms * (0.5 + ridge)) return;
    bodies.type[body] = BodyType::star;
    const double age = std::pow(random.uniform(), 0.6 + 1.2 * ridge);
    bodies.gas[body].birth = -oldest * age;
    turn_about_axis(bodies.position[body], bodies.velocity[body], 0.9 * std::sqrt(age) * random.uniform(0.3, 1));
  });
}

/// Stars form in patches, which the disc's rotation has drawn out into trailing streaks.
double patchy_age(std::uint64_t seed, const Vec3& place, Random& random) {
  const double radius = std::sqrt(place.x * place.x + place.y * place.y);
  const double twist = twist_at(radius);
  const double x = place.x * std::cos(twist) - place.y * std::sin(twist);
  const double y = place.x * std::sin(twist) + place.y * std::cos(twist);
  const double arms = (x * x - y * y) / (0.05 + radius * radius);
  const double patches = 0.55 * arms + 0.4 * value_noise(seed, 1.7 * x, 1.7 * y) +
                         0.45 * value_noise(seed + 1, 5 * x, 5 * y) +
                         0.35 * value_noise(seed + 2, 13 * place.x, 13 * place.y) - 1.5 * std::exp(-6 * radius);
  return 1 / (1 + std::exp(2.4 * (patches + 0.45 * random.uniform(-1, 1))));
}

/// Discs grow from the inside out, so their outskirts are younger.
double age_by_radius(std::uint64_t /*seed*/, const Vec3& place, Random& random) {
  const double radius = std::sqrt(dot(place, place));
  return std::exp(-0.3 * radius * radius / (1 + radius)) * random.uniform(0.7, 1);
}

void give_ages(Bodies& bodies, const Population& part, const Disc& disc, int youngest, int oldest) {
  const auto age_at = youngest == 1 ? patchy_age : age_by_radius;
  parallel_for(part.own.size(), kLightWork, [&](std::size_t i) {
    Random random(~part.seed, part.own.first + i);
    const double age = age_at(part.seed, bodies.position[part.first + i] / disc.scale_radius, random);
    bodies.lineage[part.first + i].age =
        static_cast<std::uint8_t>(youngest + (age > 0 ? age : 0) * (oldest - youngest));
  });
}

/// What the stated shares leave over goes to the other parts, and most of that to the visible ones.
std::array<double, 5> weights_of(const Galaxy& galaxy) {
  constexpr double kYoungBoost = 5;  // in bodies for a given mass, since the eye follows the arms
  const double stars = galaxy.mass() - galaxy.halo.mass;
  std::array weights{galaxy.disc.mass, kYoungBoost * galaxy.young_disc.mass, galaxy.bulge.mass,
                     std::min(galaxy.halo.mass, stars > 0 ? 0.8 * stars : HUGE_VAL),
                     kYoungBoost * galaxy.gas_disc.mass};
  const std::array shares{galaxy.disc.share, galaxy.young_disc.share, galaxy.bulge.share, galaxy.halo.share,
                          galaxy.gas_disc.share};
  double left = 1;
  double others = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    left -= shares.at(i).value_or(0);
    others += shares.at(i) ? 0 : weights.at(i);
  }
  const double whole = others > 0 ? others / std::max(left, 1e-9) : 1;
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (shares.at(i)) weights.at(i) = whole * shares.at(i).value_or(0);
  }
  return weights;
}

}  // namespace

Bodies make_galaxy(const Galaxy& galaxy, const Sampling& sampling) {
  const std::vector<std::size_t> counts = apportion(sampling.count, weights_of(galaxy));
  const SphericalPotential well(galaxy, sampling);

  Bodies bodies = sampling.start();
  bodies.lineage.resize(bodies.size());
  const Stretch stretch = sampling.ranks.own_stretch(sampling.count);
  Random seeds(sampling.seed);
  std::size_t first = 0;
  const auto next_part = [&](std::size_t count, double mass, BodyType type, std::optional<double> softening) {
    const Stretch all{first, first + count};
    first = all.end;
    const Population part{count, stretch.within(all), all.within(stretch).first, mass, type, seeds.bits()};
    if (softening && part.own.size() > 0) {
      bodies.softening.resize(bodies.size(), kNoSoftening);
      std::fill_n(&bodies.softening[part.first], part.own.size(), *softening);
    }
    return part;
  };
  const auto draw_disc = [&](const Disc& disc, std::size_t count, int youngest, int oldest) {
    const Population part = next_part(count, disc.mass, BodyType::disc, disc.softening);
    if (count == 0) return;
    draw_part(bodies, DiscSampler(disc, galaxy, well, sampling.gravity, sampling.softening), part);
    give_arms(bodies, part, disc, galaxy, sampling.gravity, sampling.seed);
    give_ages(bodies, part, disc, youngest, oldest);
  };
  const auto draw_spheroid = [&](const Spheroid& spheroid, std::size_t count, BodyType type) {
    if (count > 0)
      draw_part(bodies, SpheroidSampler(spheroid, well), next_part(count, spheroid.mass, type, spheroid.softening));
  };
  draw_disc(galaxy.disc, counts[0], Lineage::kOldestYoung + 1, 255);
  draw_disc(galaxy.young_disc, counts[1], 1, Lineage::kOldestYoung);
  draw_spheroid(galaxy.bulge, counts[2], BodyType::bulge);
  draw_spheroid(galaxy.halo, counts[3], BodyType::halo);
  if (counts[4] > 0) {
    const Population gas = next_part(counts[4], galaxy.gas_disc.mass, BodyType::gas, galaxy.gas_disc.softening);
    draw_part(bodies, DiscSampler::of_gas(galaxy, well, sampling), gas);
    give_arms(bodies, gas, galaxy.gas_disc, galaxy, sampling.gravity, sampling.seed);
  }
  level_domains(bodies);
  move_to_rest_frame(bodies);
  return bodies;
}

}  // namespace virial
