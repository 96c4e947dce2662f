#include "sim/scene/orbits.hpp"

#include <cmath>

#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"

namespace virial {

Bodies make_belt(const Belt& belt, bool even_in_area, double mass, double primary_mass, const Sampling& sampling) {
  Bodies bodies = sampling.start();
  parallel_for(bodies.size(), kLightWork / 8, [&](std::size_t i) {
    Random random(sampling.seed, bodies.place_of(i));
    Elements elements{even_in_area ? std::sqrt(random.uniform(belt.inner * belt.inner, belt.outer * belt.outer))
                                   : random.uniform(belt.inner, belt.outer),
                      belt.eccentricity * std::sqrt(random.uniform()), belt.spread * std::sqrt(random.uniform()),
                      random.uniform(0, 360), random.uniform(0, 360)};
    elements.mean_anomaly = belt.longitude + belt.arc * random.uniform(-0.5, 0.5) - elements.node - elements.periapsis;
    std::tie(bodies.position[i], bodies.velocity[i]) = state_from(elements, sampling.gravity * primary_mass);
    bodies.mass[i] = mass / static_cast<double>(sampling.count);
  });
  return bodies;
}

}  // namespace virial
