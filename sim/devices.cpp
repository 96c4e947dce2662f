#include "sim/devices.hpp"

#include <fmt/format.h>

#include <regex>

#include "sim/core/errors.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/cuda/cuda_backend.hpp"

namespace virial {
namespace {

constexpr std::size_t kDeviceBytesPerBody = 200;
constexpr std::size_t kHostBytesPerBody = 140;  // the scene, and a copy to save or to move between devices

void require_bytes(const Device& device, std::size_t count, std::size_t bytes_per_body) {
  if (count <= device.memory / bytes_per_body) return;
  throw Error(fmt::format("{} bodies need about {:.1f} GB on {} ({}), which has {:.1f} GB; use at most {}", count,
                          1e-9 * static_cast<double>(count * bytes_per_body), device.id, device.name,
                          1e-9 * static_cast<double>(device.memory), device.memory / bytes_per_body));
}

}  // namespace

std::vector<Device> list_devices() {
  std::vector<Device> devices = cuda::list_devices();
  devices.push_back(cpu::describe_device());
  return devices;
}

Device choose_device(std::span<const Device> devices, std::string_view wanted) {
  if (!std::regex_match(wanted.begin(), wanted.end(), std::regex("auto|cpu|(cuda|opencl)(:[0-9]+)?"))) {
    throw UsageError(fmt::format("'{}' is not a device; write auto, cpu, cuda or cuda:INDEX", wanted));
  }
  const auto family = [](std::string_view id) { return id.substr(0, id.find(':')); };
  std::string reason = "there is no such device; 'virial devices' lists them";
  for (const Device& device : devices) {
    // An id without an index stands for a whole family that is missing.
    if (wanted != "auto" && wanted != device.id && wanted != family(device.id) && family(wanted) != device.id) continue;
    if (device.available()) return device;
    reason = device.reason;
  }
  throw Error(fmt::format("cannot use {}: {}", wanted, reason));
}

void require_room(const Device& device, std::size_t count) {
  if (device.kind == DeviceKind::cpu) return require_bytes(device, count, kDeviceBytesPerBody + kHostBytesPerBody);
  require_bytes(device, count, kDeviceBytesPerBody);
  require_bytes(cpu::describe_device(), count, kHostBytesPerBody);
}

std::unique_ptr<Backend> make_backend(const Device& device, const Bodies& bodies, int threads) {
  require_room(device, bodies.size());
  if (device.kind == DeviceKind::cuda) return cuda::make_backend(device.index, bodies);
  return cpu::make_backend(bodies, threads);
}

}  // namespace virial
