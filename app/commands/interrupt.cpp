#include "app/commands/interrupt.hpp"

#include "sim/core/profile.hpp"

namespace virial::app {

Interrupt::Interrupt() {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // losing the reader of the notes must not lose the run
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM}) {
    // A signal that is held back is kept even if it is ignored, which would undo nohup.
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN || signal == SIGINT) sigaddset(&signals_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  listener_ = std::jthread([this](const std::stop_token& done) { listen(done); });
}

void Interrupt::listen(const std::stop_token& done) {
  constexpr timespec kPatience{0, 20'000'000};
  constexpr double kSecondsToThink = 1;
  Stopwatch since_first;
  for (siginfo_t info{}; !done.stop_requested();) {
    const int signal = sigtimedwait(&signals_, &info, &kPatience);
    if (signal <= 0) continue;
    if (source_.request_stop()) since_first.lap();
    const bool typed = signal == SIGINT && info.si_code == SI_KERNEL;
    if (typed && since_first.seconds() > kSecondsToThink) std::_Exit(128 + signal);
  }
}

}  // namespace virial::app
