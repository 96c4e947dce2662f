#pragma once

#include "sim/core/profile.hpp"

namespace virial::app {

/// A line on standard error that is erased at the end. Silent unless that is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double share_done);

 private:
  bool on_terminal_;
  Stopwatch total_;
  Stopwatch since_drawn_;
};

}  // namespace virial::app
