#include "common/os/interrupt.hpp"

#include <csignal>

namespace virial::os {

Interrupt::Interrupt() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // losing the reader of the notes must not lose the run
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM}) {
    // A signal that is held back is kept even if it is ignored, which would undo nohup.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN || signal == SIGINT) sigaddset(&signals, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::jthread([this, signals](const std::stop_token& done) {
    constexpr timespec kPatience{0, 20'000'000};
    std::chrono::steady_clock::time_point first;
    for (siginfo_t info{}; !done.stop_requested();) {
      const int signal = sigtimedwait(&signals, &info, &kPatience);
      if (signal <= 0) continue;
      const auto now = std::chrono::steady_clock::now();
      if (source_.request_stop()) first = now;
      const bool typed = signal == SIGINT && info.si_code == SI_KERNEL;
      if (typed && now - first > kTimeToThink) std::_Exit(128 + signal);
    }
  });
}

}  // namespace virial::os
