#include "sim/pci.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

namespace virial {
namespace {

constexpr unsigned kNvidia = 0x10de;
constexpr unsigned kAmd = 0x1002;
constexpr unsigned kIntel = 0x8086;

std::string word_in(const std::filesystem::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

std::filesystem::directory_iterator entries_of(const std::filesystem::path& folder) {
  std::error_code missing;
  return {folder, missing};
}

bool has_monitor(const std::filesystem::path& gpu) {
  for (const auto& card : entries_of(gpu / "drm")) {
    for (const auto& connector : entries_of(card.path())) {
      if (word_in(connector.path() / "status") == "connected") return true;
    }
  }
  return false;
}

}  // namespace

std::vector<PciGpu> read_pci_gpus(const std::filesystem::path& folder) {
  std::vector<PciGpu> gpus;
  std::string boot_slot;
  for (const auto& entry : entries_of(folder)) {
    if (!word_in(entry.path() / "class").starts_with("0x03")) continue;  // display controllers
    const auto vendor = static_cast<unsigned>(std::strtoul(word_in(entry.path() / "vendor").c_str(), nullptr, 16));
    gpus.push_back({entry.path().stem(), vendor, has_monitor(entry.path())});
    if (word_in(entry.path() / "boot_vga") == "1") boot_slot = gpus.back().slot;
  }
  if (std::ranges::none_of(gpus, &PciGpu::drives_display)) {
    for (PciGpu& gpu : gpus) gpu.drives_display = gpu.slot == boot_slot;
  }
  std::ranges::sort(gpus, {}, &PciGpu::slot);
  return gpus;
}

void explain_devices(std::vector<Device>& devices, std::span<const PciGpu> gpus) {
  const auto global_count_of = [&](unsigned vendor) { return std::ranges::count(gpus, vendor, &PciGpu::vendor); };
  for (Device& device : devices) {
    if (device.reason == kNoNvidiaDriver) {
      device.reason = global_count_of(kNvidia) > 0 ? "NVIDIA GPU found, but no driver; install NVIDIA's own"
                                                   : "no NVIDIA GPU or driver was found";
    }
    // A driver that names no slot can still be matched where its vendor has one GPU alone.
    device.drives_display =
        device.is_gpu && std::ranges::any_of(gpus, [&](const PciGpu& gpu) {
          return gpu.drives_display &&
                 (device.pci_slot.empty() ? gpu.vendor == device.vendor && global_count_of(gpu.vendor) == 1
                                          : gpu.slot == device.pci_slot);
        });
  }
  for (const PciGpu& gpu : gpus) {
    const bool served = std::ranges::any_of(
        devices, [&](const Device& device) { return device.is_gpu && device.vendor == gpu.vendor; });
    if (served || (gpu.vendor != kAmd && gpu.vendor != kIntel)) continue;
    const char* maker = gpu.vendor == kAmd ? "AMD" : "Intel";
    devices.push_back({.kind = DeviceKind::opencl,
                       .id = "opencl",
                       .name = fmt::format("{} GPU", maker),
                       .reason = fmt::format("{} GPU found: install an OpenCL driver, such as {}, or mesa-opencl-icd "
                                             "(Mesa 23.1 or later) with RUSTICL_ENABLE={} set",
                                             maker, gpu.vendor == kAmd ? "rocm-opencl-icd" : "intel-opencl-icd",
                                             gpu.vendor == kAmd ? "radeonsi" : "iris"),
                       .is_gpu = true,
                       .drives_display = gpu.drives_display,
                       .vendor = gpu.vendor});
  }
}

}  // namespace virial
