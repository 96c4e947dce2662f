// What bodies of rock are made of, on the host.
#pragma once

#include <numbers>
#include <span>

#include "sim/core/bodies.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/thermometer.hpp"

namespace virial {

/// By the numbers of tillotson.inl.
enum class Material : std::uint8_t { ideal_gas = 0, iron = 100, granite = 101, ice = 104 };

const ColumnDescription& material_column();
const ColumnDescription& rock_density_column();
/// In kelvin. A run finds it from the energy.
const ColumnDescription& rock_temperature_column();

/// A view of the bodies' column, which may be missing.
class Materials {
 public:
  explicit Materials(const Bodies& bodies)
      : bodies_(bodies),
        numbers_(find_column(bodies.columns, material_column().dataset)),
        temperatures_(find_column(bodies.columns, rock_temperature_column().dataset)) {}

  [[nodiscard]] double number_of(std::size_t body) const {
    return numbers_ != nullptr && bodies_.type[body] == BodyType::gas && numbers_->number(body) > 0
               ? numbers_->number(body)
               : 0;
  }
  [[nodiscard]] bool is(std::size_t body, Material material) const {
    return number_of(body) == static_cast<int>(material);
  }
  [[nodiscard]] bool has_any() const;
  /// Of a body with an energy.
  [[nodiscard]] double kelvins_of(std::size_t body, const Thermometer& thermometer) const {
    return number_of(body) > 0 && temperatures_ != nullptr ? temperatures_->number(body)
                                                           : thermometer.kelvins_of(bodies_.gas[body].energy);
  }
  /// Between bodies of rock that lie packed; zero if there are none.
  [[nodiscard]] double spacing(const PhysicalUnits& units) const;

 private:
  const Bodies& bodies_;
  const HostColumn* numbers_;
  const HostColumn* temperatures_;
};

/// For kernels::cold_energy_of().
std::span<const float> cold_energies();

/// In SI.
struct MaterialState {
  double density = 0;
  double energy = 0;
  double pressure = 0;
};

MaterialState state_of(Material material, double density, double kelvins);
/// Above this, it does not hold together at a free surface.
double hottest_surface(Material material);

/// In which an orbit just above the Earth turns a radian.
inline double planets_dynamical_time(double gravity, const PhysicalUnits& units) {
  constexpr double kDensity = 5500;
  return 1 / std::sqrt(4 * std::numbers::pi / 3 * gravity * kDensity * units.density);
}

/// A square of the run's speed, in SI.
inline double joules_a_kilogram(const PhysicalUnits& units) { return std::pow(299'792'458 / units.light_speed, 2); }

}  // namespace virial
