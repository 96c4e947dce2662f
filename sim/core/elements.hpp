// Kepler orbits. Angles are in degrees, and count from the x axis in the xy plane.
#pragma once

#include <optional>
#include <utility>

#include "sim/core/vec3.hpp"

namespace virial {

struct Elements {
  double semi_major_axis = 1;  ///< negative for a hyperbola
  double eccentricity = 0;
  double inclination = 0;
  double node = 0;
  double periapsis = 0;  ///< from the ascending node
  double mean_anomaly = 0;
  std::optional<double> pericentre;       ///< a distance, in place of the semi-major axis
  std::optional<double> pericentre_time;  ///< in place of the mean anomaly. A parabola needs both.

  /// Why they describe no orbit; null if they do.
  [[nodiscard]] const char* fault() const;
  /// Infinite for a parabola.
  [[nodiscard]] double axis() const { return pericentre ? *pericentre / (1 - eccentricity) : semi_major_axis; }
  /// How far out the orbit lies.
  [[nodiscard]] double size() const {
    return eccentricity < 1 ? axis() : pericentre.value_or(semi_major_axis * (1 - eccentricity));
  }

  bool operator==(const Elements&) const = default;
};

/// The position and velocity about the primary. `gm` is G times the sum of the two masses, and `time` is on the clock
/// of the pericentre_time.
std::pair<Vec3, Vec3> state_from(const Elements& elements, double gm, double time = 0);

/// The other way, without the optional two. A circle's periapsis is at its node, and the node of an orbit in the xy
/// plane on the x axis.
Elements elements_from(const Vec3& position, const Vec3& velocity, double gm);
/// With them. The time is that of the nearest pericentre.
Elements all_elements_from(const Vec3& position, const Vec3& velocity, double gm, double time);

/// In degrees for a unit of time.
double mean_motion(double semi_major_axis, double gm);

}  // namespace virial
