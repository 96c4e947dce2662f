#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace virial::app {

/// Turns the signals that ask a program to end into a stop request. They often come twice, so only a later Ctrl-C from
/// the keyboard ends the program at once. Make it before any other thread, as those inherit which are held back.
class Interrupt {
 public:
  Interrupt();

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  void listen(const std::stop_token& done);

  sigset_t signals_{};
  std::stop_source source_;
  std::jthread listener_;
};

}  // namespace virial::app
