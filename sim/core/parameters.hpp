#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "sim/core/cosmos.hpp"
#include "sim/core/fixed_field.hpp"
#include "sim/core/part.hpp"

namespace virial {

// Snapshots store these by number, so new values go last.
enum class Precision : std::uint8_t { float32, float64 };
enum class Solver : std::uint8_t { automatic, direct, fmm };
enum class Accuracy : std::uint8_t { fast, standard, high };
enum class Integrator : std::uint8_t { leapfrog, yoshida4, adaptive, wisdom_holman, block, hybrid };
enum class GasModel : std::uint8_t { off, adiabatic, isothermal, star_forming, tillotson };
enum class Boundary : std::uint8_t { open, periodic };

/// What flags, JSON and the panel call each value, in the enumeration's order.
constexpr auto names_of(Precision /*tag*/) { return std::array{"single", "double"}; }
constexpr auto names_of(Solver /*tag*/) { return std::array{"auto", "direct", "fmm"}; }
constexpr auto names_of(Accuracy /*tag*/) { return std::array{"fast", "default", "high"}; }
constexpr auto names_of(GasModel /*tag*/) {
  return std::array{"off", "adiabatic", "isothermal", "star-forming", "tillotson"};
}
constexpr auto names_of(Boundary /*tag*/) { return std::array{"open", "periodic"}; }
constexpr auto names_of(Integrator /*tag*/) {
  return std::array{"leapfrog", "yoshida4", "adaptive", "wisdom-holman", "block", "hybrid"};
}

template <class Choice>
constexpr const char* name_of(Choice choice) {
  return names_of(choice).at(static_cast<std::size_t>(choice));
}

/// How forces are computed. Positions and velocities are float64 whatever this says.
struct ForceMethod {
  Solver solver = Solver::automatic;
  Precision precision = Precision::float32;  ///< of direct summation
  Accuracy accuracy = Accuracy::standard;    ///< of the multipole solver, and of wisdom-holman
  bool own_softening = false;                ///< each body's, if the bodies have any, in place of the one for all
  GasModel gas = GasModel::off;
  Boundary boundary = Boundary::open;

  /// Whether forces are summed in float64.
  [[nodiscard]] bool is_float64() const { return solver != Solver::fmm && precision == Precision::float64; }

  bool operator==(const ForceMethod&) const = default;
};

/// An astronomer's units in the run's own; zeros if they are not known.
struct PhysicalUnits {
  double kelvin = 0;  ///< as Thermometer::per_kelvin
  double atom_density = 0;
  double megayear = 0;
  double solar_mass = 0;
  double light_speed = 0;
  double density = 0;  ///< a kilogram in a cubic metre

  bool operator==(const PhysicalUnits&) const = default;
};

/// All that accelerations depend on besides the bodies.
struct Gravity {
  double constant = 1;
  double softening = 0;  ///< Plummer length
  ForceMethod method;
  std::vector<FixedField> fields;
  PhysicalUnits physical_units;
  double box = 0;  ///< the side of a periodic run's cube, which starts at the origin
  Cosmos
      cosmos;  ///< of a periodic run. If it expands, time is its scale factor, and steps are in the logarithm of that.
  std::vector<Part> weightless;  ///< they feel gravity, and exert none. Live gas and its stars always pull.
  std::map<std::string_view, double> settings;  ///< each ModuleSetting that is not as usual, by its name

  /// The G that forces are counted with.
  [[nodiscard]] double unit() const { return constant > 0 ? constant : 1; }
  [[nodiscard]] bool has_gas() const { return method.gas != GasModel::off; }
  [[nodiscard]] bool has_rock() const { return method.gas == GasModel::tillotson; }
  /// Whether its gas keeps the heat of compression and shocks.
  [[nodiscard]] bool is_adiabatic() const { return method.gas == GasModel::adiabatic || has_rock(); }
  [[nodiscard]] bool is_periodic() const { return method.boundary == Boundary::periodic; }
  [[nodiscard]] bool expands() const { return cosmos.hubble > 0; }
  [[nodiscard]] double time_after(double time, double step) const {
    return expands() ? time * std::exp(step) : time + step;
  }
  /// Kahan's sum, so that ten steps of 0.1 make 1. `remainder` holds what rounding has taken from the time.
  void advance_clock(double& time, double& remainder, double step) const {
    const double increment = step + remainder;
    const double next = time_after(time, increment);
    remainder = expands() ? 0 : increment - (next - time);
    time = next;
  }
  [[nodiscard]] double step_between(double from, double to) const {
    return expands() ? std::log(to / from) : to - from;
  }
  [[nodiscard]] Expansion expansion(double start, double now) const {
    return expands() ? Expansion{cosmos, start, now} : Expansion();
  }
  [[nodiscard]] bool has_fields() const { return std::ranges::any_of(fields, &FixedField::acts); }

  bool operator==(const Gravity&) const = default;
};

struct Physics {
  Gravity gravity;
  double dt = 0.01;
  Integrator integrator = Integrator::leapfrog;
  bool merging = false;    ///< of bodies that touch one with a radius
  double restitution = 0;  ///< with which they bounce otherwise, unless it is zero
  bool relativity = false;

  [[nodiscard]] bool bounces() const { return restitution > 0 && !merging; }
  /// Zero under Newton's gravity.
  [[nodiscard]] double per_light_speed() const { return relativity ? 1 / gravity.physical_units.light_speed : 0; }

  /// Whether the massive bodies move in float64 on the host, whatever the method of the forces.
  [[nodiscard]] bool steps_on_host() const {
    return integrator == Integrator::adaptive || integrator == Integrator::wisdom_holman;
  }
  [[nodiscard]] bool follows_close_orbits() const { return steps_on_host() || integrator == Integrator::hybrid; }
  [[nodiscard]] bool needs_float64() const {
    return gravity.method.is_float64() || integrator == Integrator::wisdom_holman;
  }

  bool operator==(const Physics&) const = default;
};

/// Whether the energies that are measured under the two can be compared.
inline bool same_energy(const Physics& a, const Physics& b) {
  return a.gravity == b.gravity && a.steps_on_host() == b.steps_on_host() &&
         (a.integrator == Integrator::hybrid) == (b.integrator == Integrator::hybrid);
}

/// Throws UsageError for a value that no run can use.
void validate(const Physics& physics);

/// Reads a body count such as "5000", "64k", "1.5M" or "1e6". Throws UsageError.
std::size_t parse_count(std::string_view text);

}  // namespace virial
