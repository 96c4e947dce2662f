#pragma once

#include "sim/core/field_request.hpp"
#include "sim/state/store.hpp"

namespace virial {

/// Sums the acceleration on each active body, where they are too few to repay a solver's pass over all bodies.
class FewTargets {
 public:
  /// `pairs` is what the solver's pass costs for a body, in pairs of its own fastest kind.
  FewTargets(Store& store, bool in_float64, std::size_t pairs);

  /// Returns false, having done nothing, if the solver should do the pass.
  bool evaluate(const FieldRequest& request, bool adds);

 private:
  Store& store_;
  bool in_float64_;
  std::size_t most_;
  Array<unsigned> count_;
  Array<unsigned> rows_;
  Array<double> parts_;
};

}  // namespace virial
