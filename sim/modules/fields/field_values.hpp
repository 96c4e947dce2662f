#pragma once

#include <optional>
#include <vector>

#include "sim/core/parameters.hpp"
#include "sim/core/reference_frame.hpp"

namespace virial {

namespace kernels {
struct Potentials;
}

/// A field at one time, where lengths count in `length` and potentials in `potential`.
kernels::Potentials potentials_of(const FixedField& field, const Gravity& gravity, double time, double length = 1,
                                  double potential = 1);

struct FieldValue {
  Vec3 acceleration;
  double potential = 0;
  double magnitudes = 0;  ///< of each field's acceleration, summed
};

/// All the fixed fields that act, in float64.
class FieldSampler {
 public:
  explicit FieldSampler(const Gravity& gravity);
  FieldSampler(const FieldSampler&) = delete;
  FieldSampler& operator=(const FieldSampler&) = delete;
  ~FieldSampler();

  /// At `position` + `shift`, which keeps the digits of the second near a field's centre.
  [[nodiscard]] FieldValue at(const Vec3& position, const Vec3& shift, double time) const;

 private:
  std::vector<FixedField> fields_;
  std::vector<kernels::Potentials> potentials_;
};

inline FieldValue fixed_fields_at(const Gravity& gravity, const Vec3& position, double time) {
  return FieldSampler(gravity).at(position, {}, time);
}

/// About a field's centre, where its acceleration is too small to set a step.
struct FieldCore {
  Vec3 centre;
  double size = 0;
  double frequency = 0;  ///< of a small oscillation
};

std::vector<FieldCore> cores_of(const Gravity& gravity);

/// A frame that turns about a line along z.
struct TurningFrame {
  Vec3 centre;
  double rate = 0;

  /// By Jacobi's integral, the bars' work is the change of this.
  [[nodiscard]] double work_for(const Vec3& angular_momentum, const Vec3& momentum) const {
    return rate * (angular_momentum - cross(centre, momentum)).z;
  }
};

/// The one in which all fields stand still. There is none if bars turn at two rates, or beside another field's axis.
std::optional<TurningFrame> frame_of_fields(const Gravity& gravity);

/// Fixed fields hold the bodies in place, and may far outweigh them.
ReferenceFrame fit_frame(const Bodies& bodies, const Gravity& gravity);

}  // namespace virial
