#pragma once

#include <array>
#include <cstdint>

#include "sim/core/vec3.hpp"

namespace virial {

enum class FieldModel : std::uint8_t {
  point_mass,
  plummer,
  hernquist,
  nfw,
  miyamoto_nagai,
  logarithmic,
  bar,
  milky_way
};

constexpr auto names_of(FieldModel /*tag*/) {
  return std::array{"point-mass", "plummer", "hernquist", "nfw", "miyamoto-nagai", "logarithmic", "bar", "milky-way"};
}

inline constexpr std::size_t kMostFields = 16;

/// Gravity from matter that is not simulated, and that nothing moves. docs/scenes.md gives each model's potential.
struct FixedField {
  FieldModel model = FieldModel::point_mass;
  bool on = true;
  double strength = 1;  ///< a factor on the potential
  Vec3 position;
  double mass = 0;
  double speed = 0;  ///< of circular orbits, in the models that have no mass
  double size = 0;
  double height = 0;
  double flattening = 1;
  double angle = 0;     ///< of a bar from the x axis at time zero, in degrees
  double period = 0;    ///< of a bar's turn; 0 if it stands still
  double friction = 0;  ///< the Coulomb logarithm; 0 for none

  [[nodiscard]] bool acts() const { return on && strength > 0; }
  [[nodiscard]] bool has_friction() const { return acts() && friction > 0; }
  [[nodiscard]] bool is_set_by_speed() const {
    return model == FieldModel::logarithmic || model == FieldModel::milky_way;
  }

  bool operator==(const FixedField&) const = default;
};

}  // namespace virial
