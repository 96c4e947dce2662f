// The GPUs that the kernel sees, which takes no driver or toolkit.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "sim/core/device.hpp"

namespace virial {

struct PciGpu {
  std::string slot;
  unsigned vendor = 0;
  bool drives_display = false;  ///< a monitor is connected to it or, where none is known, it showed the boot
};

std::vector<PciGpu> read_pci_gpus(const std::filesystem::path& folder = "/sys/bus/pci/devices");

/// Marks the devices that drive the display, says what a missing driver means, and adds GPUs that nothing serves.
void explain_devices(std::vector<Device>& devices, std::span<const PciGpu> gpus);

}  // namespace virial
