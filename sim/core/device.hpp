#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>

namespace virial {

enum class DeviceKind : std::uint8_t { cpu, cuda, opencl };

/// A reason that is made more exact once it is known whether there is such a GPU.
inline constexpr const char* kNoNvidiaDriver = "no NVIDIA driver is installed";

/// The memory that showing a run takes, beside the run's own.
struct DrawingMemory {
  std::size_t bytes_per_body = 0;
  std::size_t picture_bytes = 0;
  std::size_t host_bytes = 0;  ///< for frames on their way to a file, or the timeline

  bool operator==(const DrawingMemory&) const = default;
};

struct Device {
  DeviceKind kind = DeviceKind::cpu;
  int index = 0;
  std::string id;  ///< as --device takes it
  std::string name;
  std::size_t memory = 0;  ///< bytes
  std::string reason;      ///< why it cannot be used; empty if it can
  bool is_gpu = false;
  bool is_integrated = false;  ///< a GPU that shares the host's memory
  bool has_float64 = true;
  bool drives_display = false;
  unsigned vendor = 0;        ///< PCI's number
  std::string pci_slot;       ///< empty if the driver does not say
  DrawingMemory drawing;      ///< for the run that it was chosen for
  unsigned host_sharers = 1;  ///< that run's ranks on this machine

  [[nodiscard]] bool available() const { return reason.empty(); }
};

inline std::string lack_of_float64(const Device& device) {
  return device.id + " (" + device.name + ") has no double precision; use --precision single or --device cpu";
}

/// As sysfs names it, without the function.
inline std::string pci_slot_name(unsigned domain, unsigned bus, unsigned device) {
  std::array<char, 32> name{};
  static_cast<void>(std::snprintf(name.data(), name.size(), "%04x:%02x:%02x", domain, bus, device));
  return name.data();
}

}  // namespace virial
