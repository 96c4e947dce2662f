// The hot loop of direct summation, which has a version for each kind of device.
#pragma once

#include "sim/compute/context.hpp"
#include "sim/core/field_request.hpp"

namespace virial {

/// Four values for each point, an acceleration and a potential, in `bands` copies that are still to be added up.
struct PartialSums {
  const float* in_float32 = nullptr;  ///< one of the two is set
  const double* in_float64 = nullptr;
  unsigned bands = 1;
};

class PairSums {
 public:
  PairSums() = default;
  PairSums(const PairSums&) = delete;
  PairSums& operator=(const PairSums&) = delete;
  virtual ~PairSums() = default;

  /// How many points it reads, and how long a band is. Those beyond the bodies must be massless.
  [[nodiscard]] virtual unsigned padded_count() const = 0;
  /// `points` are a Point<float> or Point<double> for each body, in the request's frame. `softs` is null, or
  /// has the half_square() of each one's own softening, in the same precision.
  virtual PartialSums sum(const void* points, const void* softs, const FieldRequest& request) = 0;
};

/// For any device that runs groups, over `count` points or more. Only the first `sources` have mass.
std::unique_ptr<PairSums> make_tiled_pair_sums(Context& context, unsigned count, unsigned sources, Precision precision);

namespace cpu {
std::unique_ptr<PairSums> make_pair_sums(Context& context, unsigned count, unsigned sources, Precision precision);
}

namespace cuda {
std::unique_ptr<PairSums> make_pair_sums(Context& context, unsigned count, Precision precision, bool is_far);
}

}  // namespace virial
