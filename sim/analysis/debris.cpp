#include "sim/analysis/debris.hpp"

#include "sim/analysis/structure.hpp"

namespace virial {

std::vector<std::uint8_t> find_disc(const Bodies& bodies, double gravity) {
  constexpr int kRounds = 5;
  constexpr double kEquator = 1.5;  // of an Earth that turns in five hours, in half-mass radii
  std::vector<std::uint8_t> is_in_disc(bodies.size());
  Bodies planet = bodies;
  for (int round = 0; round < kRounds && planet.size() > 0; ++round) {
    const Centre centre = round == 0 ? find_centre(planet)
                                     : Centre{global_centre_of_mass(planet), global_centre_of_mass_velocity(planet)};
    const double gm = gravity * global_mass(planet);
    const double radius = lagrangian_radii(planet, centre.position, std::array{0.5})[0] * kEquator;
    planet = {};
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 offset = bodies.position[i] - centre.position;
      const Vec3 velocity = bodies.velocity[i] - centre.velocity;
      const Vec3 spin = cross(offset, velocity);
      const bool is_bound = dot(velocity, velocity) * norm(offset) < 2 * gm;
      is_in_disc[i] = is_bound && dot(spin, spin) > gm * radius ? 1 : 0;
      // What is still falling back would drag the centre aside.
      if (is_in_disc[i] == 0 && norm(offset) < 1.5 * radius)
        planet.add(bodies.mass[i], bodies.position[i], bodies.velocity[i]);
    }
  }
  return is_in_disc;
}

}  // namespace virial
