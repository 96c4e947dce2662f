#pragma once

#include "sim/integrate/engine.hpp"

namespace virial {

/// The gas's part in a block step. `now` counts ticks, and `due` is null at the step's start, when all are.
class GasSteps {
 public:
  explicit GasSteps(Store& store);

  void open(const FieldRequest& start, double dt);
  /// For each body that is due, the shallowest level that it may take.
  const unsigned* find_levels(unsigned now, const unsigned* due);
  void kick(unsigned now, const unsigned* due, const unsigned* levels, unsigned* failed);
  /// Returns how many more bodies it has made due.
  unsigned wake(unsigned now, const Expansion& expansion, const unsigned* levels, unsigned* due);
  /// Since open().
  double radiated();

 private:
  [[nodiscard]] auto arguments(unsigned now) const;

  Store& store_;
  Context& context_;
  Array<unsigned> floors_;
  Array<unsigned> woken_;
  Array<double> totals_;
  FieldRequest start_;  // but with the expansion of now
  double dt_ = 0;
};

}  // namespace virial
