// Whether bodies fit a device and the host. docs/limits.md lists what is reckoned.
#pragma once

#include <string>

#include "sim/core/device.hpp"

namespace virial {

/// Why `count` bodies cannot fit, with a count that does; empty if they fit. Quick, so it can precede making them.
std::string lack_of_room(const Device& device, std::size_t count, std::size_t further_bytes = 0);

/// Throws that reason, if there is one.
void require_room(const Device& device, std::size_t count, std::size_t further_bytes = 0);

}  // namespace virial
