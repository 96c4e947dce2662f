#pragma once

#include "sim/core/parameters.hpp"
#include "sim/core/reference_frame.hpp"

namespace virial {

namespace kernels {
struct Wells;
}

/// A field at one time, where lengths count in `length` and potentials in `potential`.
kernels::Wells wells_of(const FixedField& field, double gravity, double time, double length = 1, double potential = 1);

struct FieldValue {
  Vec3 acceleration;
  double potential = 0;
};

/// Of all the fixed fields that act, in float64.
FieldValue fixed_fields_at(const Gravity& gravity, const Vec3& position, double time);

/// Fixed fields hold the bodies in place, and may far outweigh them.
ReferenceFrame fit_frame(const Bodies& bodies, const Gravity& gravity);

}  // namespace virial
