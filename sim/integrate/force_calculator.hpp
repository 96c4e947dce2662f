#pragma once

#include <optional>

#include "sim/engine/engine.hpp"

namespace virial {

/// Floats or doubles on a device, in rows of one or three.
struct ForeignArray {
  void* data = nullptr;
  bool is_float64 = true;
  std::int64_t row_stride = 1;  ///< in items
  std::int64_t column_stride = 1;
};

/// Open, self-gravitating forces on arrays that stay on the device. It keeps its memory from call to call.
class ForceCalculator {
 public:
  ForceCalculator(const Device& device, std::size_t count, int threads = 0);

  /// The results are packed, and as wide as the positions. They are as accurate as a Simulation's field().
  void compute(const Gravity& gravity, const ForeignArray& mass, const ForeignArray& position, void* accelerations,
               void* potentials, const std::stop_token& stop = {});

  Context& context() { return engine_.context(); }

 private:
  Engine engine_;
  std::optional<ForceMethod> method_;
  Array<double> totals_;
};

}  // namespace virial
