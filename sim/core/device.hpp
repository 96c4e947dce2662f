#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace virial {

enum class DeviceKind : std::uint8_t { cpu, cuda };

struct Device {
  DeviceKind kind = DeviceKind::cpu;
  int index = 0;
  std::string id;  ///< as --device takes it
  std::string name;
  std::size_t memory = 0;  ///< bytes
  std::string reason;      ///< why it cannot be used; empty if it can

  [[nodiscard]] bool available() const { return reason.empty(); }
};

}  // namespace virial
