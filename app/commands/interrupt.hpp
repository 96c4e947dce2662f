#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace virial::app {

/// Turns the first Ctrl-C or SIGTERM into a stop request; a second one ends the program.
/// Make it before any other thread, as those inherit which signals are held back.
class Interrupt {
 public:
  Interrupt() {
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGINT);
    sigaddset(&signals_, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    listener_ = std::jthread([this](const std::stop_token& done) {
      constexpr timespec kPatience{0, 20'000'000};
      while (!done.stop_requested()) {
        const int signal = sigtimedwait(&signals_, nullptr, &kPatience);
        if (signal > 0 && !source_.request_stop()) std::_Exit(128 + signal);
      }
    });
  }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source source_;
  std::jthread listener_;
};

}  // namespace virial::app
