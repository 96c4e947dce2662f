#include "tests/support/display.hpp"

#include <cstdlib>

namespace virial::test {

// Wine has joined a display before any test runs.
bool use_own_display() { return std::getenv("DISPLAY") != nullptr; }

}  // namespace virial::test
