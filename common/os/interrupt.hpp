#pragma once

#include <stop_token>
#include <thread>

namespace virial::os {

/// Turns what asks a program to end (signals, Ctrl-C, a closed console, logging off) into a stop request, and keeps the
/// system waiting while it lives. Such requests often come twice, so only a later Ctrl-C from the keyboard ends the
/// program at once. Make it before any other thread, as those inherit which signals are held back.
class Interrupt {
 public:
  Interrupt();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  static constexpr std::chrono::seconds kTimeToThink{1};

  std::stop_source source_;
  std::jthread listener_;
};

}  // namespace virial::os
