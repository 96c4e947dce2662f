// Measures of one cluster or galaxy. Bodies count by their mass, or equally where all are massless.
#pragma once

#include <span>
#include <vector>

#include "sim/core/centre.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// The radii that hold these shares of the mass.
std::vector<double> lagrangian_radii(const Bodies& bodies, const Vec3& centre, std::span<const double> shares);

/// Of the inner nineteen in twenty; the z axis if nothing turns.
Vec3 spin_axis(const Bodies& bodies, const Centre& centre);

struct Shell {
  double radius = 0;  ///< the mean of its bodies; its middle if it has none
  double count = 0;
  double mass_inside = 0;  ///< of its outer edge
  double density = 0;
  double radial_dispersion = 0;
  double dispersion = 0;     ///< along one axis, without the rotation
  double axis_distance = 0;  ///< the mean
  double rotation = 0;       ///< round the axis
};

/// Between rising `edges`.
std::vector<Shell> radial_profile(const Bodies& bodies, const Centre& centre, const Vec3& axis,
                                  std::span<const double> edges);
/// For shells that share the inner nineteen in twenty of the bodies equally.
std::vector<double> even_edges(const Bodies& bodies, const Vec3& centre, std::size_t shells);

/// Shells of equal counts, or between `edges`, round the densest place and the axis of spin.
struct Structure {
  Structure(const Bodies& bodies, const Gravity& gravity, std::size_t count, std::vector<double> edges = {});

  std::vector<Shell> shells;
  std::vector<double> circular_speeds;  ///< at their radii, from these bodies' gravity alone
};

/// The speeds that would balance gravity on rings round an axis, from direct sums. Fixed fields count too.
std::vector<double> circular_speeds(const Bodies& bodies, const Gravity& gravity, const Vec3& centre, const Vec3& axis,
                                    std::span<const double> radii);

/// The greatest relative amplitude of the m = 2 wave, A2, in rings that each hold a tenth of the inner four fifths.
double bar_strength(const Bodies& bodies, const Vec3& centre, const Vec3& axis);

}  // namespace virial
