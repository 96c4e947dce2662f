#pragma once

#include <stop_token>

#include "sim/core/parameters.hpp"
#include "sim/core/profile.hpp"
#include "sim/core/reference_frame.hpp"

namespace virial {

enum class Quantity : std::uint8_t { acceleration, potential };

/// One pass over the bodies, for the one quantity.
struct FieldRequest {
  Quantity quantity = Quantity::acceleration;
  Gravity gravity;
  ReferenceFrame frame;
  std::stop_token stop;        ///< the pass throws Cancelled within milliseconds of a request
  Profile* profile = nullptr;  ///< optional
  const unsigned* active =
      nullptr;  ///< a flag for each row, on the device; null for all. The others keep their values.
  double time = 0;
  unsigned active_count = 0;  ///< of the flags that are set, or 0 if that is not known
  double dt = 0;              ///< the longest step, which is negative where time runs backward
  Expansion expansion;
  double* work = nullptr;  ///< optional; gets what the pass cost, in pairs of bodies, which is the same at every try
  double changeover = 0;   ///< if positive, the bodies give each other only the far part; see changeover.inl
  bool holds_long_range = false;  ///< whether each body keeps its kLongRangeField

  [[nodiscard]] bool is_acceleration() const { return quantity == Quantity::acceleration; }
  [[nodiscard]] FieldRequest for_quantity(Quantity other) const {
    FieldRequest changed = *this;
    changed.quantity = other;
    return changed;
  }
  /// What the field's columns count in.
  [[nodiscard]] double unit() const {
    return is_acceleration() ? frame.acceleration_unit(gravity.unit()) : frame.potential_unit(gravity.unit());
  }

  [[nodiscard]] double speed_unit() const { return std::sqrt(frame.potential_unit(gravity.unit())); }

  /// What takes the bodies' own acceleration or potential, summed with G = 1 where lengths count in `length`, to that
  /// unit.
  [[nodiscard]] double scale_from(double length) const {
    const double ratio = frame.length / length;
    return gravity.constant > 0 ? (is_acceleration() ? ratio * ratio : ratio) : 0;
  }
};

}  // namespace virial
