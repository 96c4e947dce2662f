#include "tests/support/display.hpp"

#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>

namespace virial::test {
namespace {

/// Returns its name, or nothing.
std::string start_xvfb() {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) return {};
  const std::string writer = std::to_string(ends[1]);
  if (fork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    execlp("Xvfb", "Xvfb", "-displayfd", writer.c_str(), "-screen", "0", "1280x800x24", "-noreset", "-nolisten", "tcp",
           nullptr);
    _exit(1);
  }
  close(ends[1]);
  std::string name = ":";
  for (char digit = 0; read(ends[0], &digit, 1) == 1 && digit != '\n';) name += digit;
  close(ends[0]);
  return name == ":" ? "" : name;
}

}  // namespace

bool use_own_display() {
  const char* given = std::getenv("VIRIAL_TEST_DISPLAY");
  static const std::string kName = given != nullptr ? given : start_xvfb();
  unsetenv("WAYLAND_DISPLAY");
  setenv("XDG_SESSION_TYPE", "x11", 1);
  setenv("DISPLAY", kName.c_str(), 1);
  return !kName.empty();
}

}  // namespace virial::test
