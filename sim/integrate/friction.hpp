#pragma once

#include "sim/core/shares.hpp"
#include "sim/integrate/engine.hpp"

namespace virial {

namespace kernels {
struct Dispersions;
}

/// The dynamical friction of fixed fields. Each body feels that of its own mass, and the bodies that a component holds
/// together also that of its bound mass.
class Friction {
 public:
  Friction(const Bodies& constants, const Gravity& gravity);
  Friction(const Friction&) = delete;
  Friction& operator=(const Friction&) = delete;
  ~Friction();

  /// For all of an open step, at its end.
  void slow(Engine& engine, const FieldRequest& request, double dt, bool in_float64);

 private:
  void slow_satellite(Engine& engine, const FieldRequest& request, double dt, Sample& sample) const;

  std::vector<FixedField> fields_;  // that have any
  std::vector<kernels::Dispersions> dispersions_;
  std::vector<Sample> components_;  // each with the mass of the whole
};

}  // namespace virial
