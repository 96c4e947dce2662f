// The kinds of system on which the multipole solver's accuracy is promised.
#pragma once

#include <array>

#include "sim/core/random.hpp"
#include "sim/scene/models.hpp"
#include "sim/scene/placement.hpp"

namespace virial::test {

inline Bodies plummer_sphere(std::size_t count) { return make_plummer(1, 0.589, {count, 3}); }

inline Bodies thin_disc_in_halo(std::size_t count) {
  return make_galaxy({.disc = {0.1, 0.3, 0.006, 1.2}, .halo = {0.9, 2, 8}}, {count, 3});
}

inline Bodies far_apart_clusters(std::size_t count) {
  Bodies bodies;
  bodies = make_plummer(0.7, 0.589, {count / 2, 1});
  place(bodies, {});
  Bodies second = make_plummer(0.3, 0.2, {count - count / 2, 2});
  place(second, {.position = {1e4, -3e3, 7e2}});
  append(bodies, second, 1);
  return bodies;
}

inline Bodies uniform_cube(std::size_t count) {
  Random random(5);
  Bodies bodies;
  while (bodies.size() < count)
    bodies.add(1 / static_cast<double>(count), {random.uniform(), random.uniform(), random.uniform()}, {});
  return bodies;
}

/// Every `period`th body of a Plummer sphere is a million times heavier.
inline Bodies with_heavy_bodies(std::size_t count, std::size_t period) {
  Bodies bodies = plummer_sphere(count);
  for (std::size_t i = 0; i < count; i += period) bodies.mass[i] *= 1e6;
  return bodies;
}

inline Bodies few_heavy_bodies(std::size_t count) { return with_heavy_bodies(count, count / 3 + 1); }
inline Bodies many_heavy_bodies(std::size_t count) { return with_heavy_bodies(count, 100); }

inline Bodies mass_spectrum(std::size_t count) {
  Random random(7);
  Bodies bodies = plummer_sphere(count);
  for (double& mass : bodies.mass) mass *= std::pow(1e6, random.uniform());
  return bodies;
}

struct Distribution {
  const char* name;
  Bodies (*make)(std::size_t);
};

inline constexpr std::array kDistributions{Distribution{"Plummer sphere", plummer_sphere},
                                           Distribution{"thin disc in a halo", thin_disc_in_halo},
                                           Distribution{"far-apart clusters", far_apart_clusters},
                                           Distribution{"uniform cube", uniform_cube},
                                           Distribution{"few heavy bodies", few_heavy_bodies},
                                           Distribution{"many heavy bodies", many_heavy_bodies},
                                           Distribution{"mass spectrum", mass_spectrum}};

}  // namespace virial::test
