#pragma once

namespace virial::test {

/// Points this process at an X server of its own, which ends with it, or at VIRIAL_TEST_DISPLAY if that is set.
/// Returns false if there is no Xvfb.
bool use_own_display();

}  // namespace virial::test
