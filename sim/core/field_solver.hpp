// What every back end's solvers have in common.
#pragma once

#include <algorithm>
#include <memory>
#include <stop_token>

namespace virial {

/// A way to compute the field on one kind of device, whose back end chooses how bodies and results are passed.
template <class Result, class... Arguments>
class BasicFieldSolver {
 public:
  BasicFieldSolver() = default;
  BasicFieldSolver(const BasicFieldSolver&) = delete;
  BasicFieldSolver& operator=(const BasicFieldSolver&) = delete;
  virtual ~BasicFieldSolver() = default;

  virtual Result evaluate(Arguments... arguments) = 0;
  [[nodiscard]] virtual std::size_t bytes_in_use() const = 0;
};

/// Calls `launch(first, count)` for slices of `items`. Between them the pass can be stopped, and drawing gets its turn.
template <class Queue, class Launch>
void in_slices(Queue& queue, unsigned items, unsigned slice, const std::stop_token& stop, const Launch& launch) {
  for (unsigned first = 0; first < items; first += slice) {
    if (first > 0) queue.end_slice(stop);
    launch(first, std::min(slice, items - first));
  }
}

}  // namespace virial
