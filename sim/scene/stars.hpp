// Turns the samples of a sphere into single stars and binaries.
#pragma once

#include <functional>

#include "sim/scene/models.hpp"

namespace virial {

enum class MassFunction : std::uint8_t { equal, kroupa, salpeter };

constexpr auto names_of(MassFunction /*tag*/) { return std::array{"equal", "kroupa", "salpeter"}; }

struct Stars {
  MassFunction mass_function = MassFunction::equal;
  double lightest = 0.08;  ///< in solar masses
  double heaviest = 100;
  double binary_fraction = 0;  ///< of the stars

  [[nodiscard]] bool are_drawn() const { return mass_function != MassFunction::equal || binary_fraction > 0; }

  bool operator==(const Stars&) const = default;
};

/// `make_sphere(mass, sampling)` gives their places and speeds. Without a `mass` for all, the stars keep their own,
/// unless the units are not known. Binaries have thermal eccentricities, and binding energies from 3 to 300 kT, even in
/// the logarithm.
Bodies make_stars(const Stars& stars, std::optional<double> mass, const Sampling& sampling,
                  const std::function<Bodies(double, const Sampling&)>& make_sphere);

}  // namespace virial
