// Models of star systems. Each rests at the origin, and is the same for any number of threads, and but for rounding of
// ranks.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/core/parameters.hpp"
#include "sim/core/shares.hpp"

namespace virial {

struct Sampling {
  std::size_t count = 0;
  std::uint64_t seed = 0;
  double gravity = 1;
  double softening = 0;    ///< galaxies are in equilibrium under the softened force
  double gas_support = 0;  ///< a gas disc's pressure over its density
  Ranks ranks;             ///< each makes its share
  PhysicalUnits units;
  double gamma = 5.0 / 3;
  std::vector<FixedField> fields;  ///< a galaxy is in equilibrium under these too

  [[nodiscard]] Bodies start() const { return start_domain(count, ranks); }
};

/// A Plummer sphere cut at 99.9% of its mass (Aarseth, Hénon and Wielen 1974).
Bodies make_plummer(double mass, double scale_radius, const Sampling& sampling);

/// With Gaussian velocities that make 2K = |W|.
Bodies make_uniform_sphere(double mass, double radius, const Sampling& sampling);

/// King's (1966) lowered isothermal sphere, whose well is `central_depth` times the square of its velocity scale.
Bodies make_king(double mass, double half_mass_radius, double central_depth, const Sampling& sampling);

/// A star of gas whose pressure goes as the density to the power 1 + 1 / index.
Bodies make_polytrope(double mass, double radius, double index, const Sampling& sampling);

/// Iron, granite and ice, from the centre out, all at one temperature.
struct RockyPlanet {
  double core = 0.3;  ///< this and the next are shares of the mass
  double ice = 0;
  double kelvins = 300;
  double day = 0;  ///< in which it turns about z; zero if it does not

  bool operator==(const RockyPlanet&) const = default;
};

/// In hydrostatic balance. Both throw an Error that starts with the key, if there can be no such planet.
Bodies make_rocky_planet(double mass, const RockyPlanet& planet, const Sampling& sampling);
double rocky_planet_radius(double mass, const RockyPlanet& planet, const Sampling& sampling);

/// A sphere of Hernquist (1990), or of Navarro, Frenk and White (1997), that fades out as a Gaussian of width `cutoff`.
/// The mass is what remains.
struct Spheroid {
  double mass = 0;
  double scale_radius = 1;
  double cutoff = 10;
  std::optional<double> share;  ///< of the galaxy's bodies
  bool is_nfw = false;
  std::optional<double> softening;

  bool operator==(const Spheroid&) const = default;
};

/// Exponential in radius and sech^2 in height. It lies in the xy plane and turns anticlockwise.
struct Disc {
  double mass = 0;
  double scale_radius = 1;
  double scale_height = 0.1;
  double toomre_q = 1.5;  ///< against its own surface density
  std::optional<double> share;
  std::optional<double> softening;
  double arms = 0;  ///< from 0 to 1: how far it starts gathered in two, and for gas with young stars in them

  bool operator==(const Disc&) const = default;
};

struct Galaxy {
  Disc disc;
  Disc young_disc;  ///< light and cold, so it gathers into the thin arms where young stars and dust are drawn
  Spheroid bulge;
  Spheroid halo;
  Disc gas_disc;  ///< as high as its pressure makes it, whatever its scale height says

  [[nodiscard]] std::array<Disc, 3> discs() const { return {disc, young_disc, gas_disc}; }
  [[nodiscard]] double mass() const { return disc.mass + young_disc.mass + bulge.mass + halo.mass + gas_disc.mass; }
  /// The scale radius of the first part that it has.
  [[nodiscard]] double size() const {
    for (const Disc& one : discs()) {
      if (one.mass > 0) return one.scale_radius;
    }
    return (bulge.mass > 0 ? bulge : halo).scale_radius;
  }

  bool operator==(const Galaxy&) const = default;
};

/// Most bodies go to the discs, where they are seen.
Bodies make_galaxy(const Galaxy& galaxy, const Sampling& sampling);

}  // namespace virial
