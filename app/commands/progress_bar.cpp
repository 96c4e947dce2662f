#include "app/commands/progress_bar.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/os/process.hpp"

namespace virial::app {

ProgressBar::ProgressBar() : on_terminal_(os::is_on_terminal()) {}

ProgressBar::~ProgressBar() {
  if (on_terminal_) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void ProgressBar::show(double share_done) {
  if (!on_terminal_ || since_drawn_.seconds() < 0.1 || !(share_done > 0)) return;
  since_drawn_.lap();
  constexpr int kWidth = 36;
  const int filled = static_cast<int>(std::min(share_done, 1.0) * kWidth);
  const double left = std::ceil(total_.seconds() * (1 - share_done) / share_done);
  const std::string bar = fmt::format("\r[{:#<{}}{:.<{}}] {:3.0f}%  {:.0f}:{:02.0f} left\x1b[K", "", filled, "",
                                      kWidth - filled, 100 * share_done, std::floor(left / 60), std::fmod(left, 60));
  static_cast<void>(std::fputs(bar.c_str(), stderr));
}

}  // namespace virial::app
