// Equilibrium models. Each rests at the origin, and is the same for any number of threads.
#pragma once

#include <cstdint>

#include "sim/core/bodies.hpp"

namespace virial {

struct Sampling {
  std::size_t count = 0;
  std::uint64_t seed = 0;
  double gravity = 1;
  double softening = 0;  ///< galaxies are in equilibrium under the softened force
};

/// A Plummer sphere cut at 99.9% of its mass (Aarseth, Hénon and Wielen 1974).
Bodies make_plummer(double mass, double scale_radius, const Sampling& sampling);

/// A Hernquist (1990) sphere that fades out as a Gaussian of width `cutoff`. The mass is what remains.
struct Spheroid {
  double mass = 0;
  double scale_radius = 1;
  double cutoff = 10;
};

/// Exponential in radius and sech^2 in height. It lies in the xy plane and turns anticlockwise.
struct Disc {
  double mass = 0;
  double scale_radius = 1;
  double scale_height = 0.1;
  double toomre_q = 1.5;
};

struct Galaxy {
  Disc disc;
  Spheroid bulge;
  Spheroid halo;
};

/// Most bodies go to the disc, where they are seen.
Bodies make_galaxy(const Galaxy& galaxy, const Sampling& sampling);

}  // namespace virial
