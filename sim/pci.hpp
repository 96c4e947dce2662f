#pragma once

#include <span>
#include <vector>

#include "common/os/drivers.hpp"
#include "sim/core/device.hpp"

namespace virial {

/// Marks the devices that drive the display, says what a missing driver means, and adds GPUs that nothing serves.
void explain_devices(std::vector<Device>& devices, std::span<const os::Gpu> gpus);

}  // namespace virial
