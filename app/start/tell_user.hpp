#pragma once

#include <cstdio>
#include <string>

namespace virial::app {

/// A line on standard error. A terminal that has gone away is no reason to stop.
inline void tell_user(const std::string& message) {
  static_cast<void>(std::fputs(("virial: " + message + "\n").c_str(), stderr));
}

}  // namespace virial::app
