#include "sim/pci.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace virial {

using os::Gpu, os::kAmd, os::kIntel, os::kNvidia;

void explain_devices(std::vector<Device>& devices, std::span<const Gpu> gpus) {
  const auto global_count_of = [&](unsigned vendor) { return std::ranges::count(gpus, vendor, &Gpu::vendor); };
  for (Device& device : devices) {
    if (device.reason == kNoNvidiaDriver) {
      device.reason = global_count_of(kNvidia) > 0 ? "NVIDIA GPU found, but no driver; install NVIDIA's own"
                                                   : "no NVIDIA GPU or driver was found";
    }
    // Where no slot is named, a GPU can still be matched if its vendor has no other.
    device.drives_display =
        device.is_gpu && std::ranges::any_of(gpus, [&](const Gpu& gpu) {
          return gpu.drives_display && (device.pci_slot.empty() || gpu.slot.empty()
                                            ? gpu.vendor == device.vendor && global_count_of(gpu.vendor) == 1
                                            : gpu.slot == device.pci_slot);
        });
  }
  for (const Gpu& gpu : gpus) {
    const bool served = std::ranges::any_of(
        devices, [&](const Device& device) { return device.is_gpu && device.vendor == gpu.vendor; });
    if (served || (gpu.vendor != kAmd && gpu.vendor != kIntel)) continue;
    const char* maker = gpu.vendor == kAmd ? "AMD" : "Intel";
    devices.push_back({.kind = DeviceKind::opencl,
                       .id = "opencl",
                       .name = fmt::format("{} GPU", maker),
                       .reason = fmt::format("{} GPU found: {}", maker, os::how_to_install_opencl(gpu.vendor)),
                       .is_gpu = true,
                       .drives_display = gpu.drives_display,
                       .vendor = gpu.vendor});
  }
}

}  // namespace virial
