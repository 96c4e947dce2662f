#include "sim/devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "common/errors.hpp"
#include "sim/compute/cpu/cpu_context.hpp"
#include "sim/compute/cuda/cuda_context.hpp"
#include "sim/compute/opencl/opencl_context.hpp"
#include "sim/pci.hpp"

namespace virial {
namespace {

/// Why a device cannot do a run; empty if it can.
std::string shortfall(Device device, const Demand& demand) {
  if (demand.float64 && !device.has_float64) return lack_of_float64(device);
  device.drawing = demand.drawing;
  return lack_of_room(device, demand.bodies);
}

std::vector<Device> list_gpus(bool with_cuda, bool with_opencl) {
  std::vector<Device> devices = with_cuda ? cuda::list_devices() : std::vector<Device>();
  if (with_opencl) std::ranges::copy(opencl::list_devices(), std::back_inserter(devices));
  explain_devices(devices, os::list_gpus());
  if (with_opencl && std::ranges::count(devices, DeviceKind::opencl, &Device::kind) == 0) {
    devices.push_back({.kind = DeviceKind::opencl,
                       .id = "opencl",
                       .name = "OpenCL",
                       .reason = "no OpenCL driver with a device was found"});
  }
  return devices;
}

}  // namespace

std::vector<Device> list_devices() {
  std::vector<Device> devices = list_gpus(true, true);
  devices.push_back(cpu::describe_device());
  return devices;
}

std::vector<Device> by_preference(std::span<const Device> devices) {
  std::vector<Device> usable;
  std::ranges::copy_if(devices, std::back_inserter(usable), &Device::available);
  std::ranges::stable_sort(usable, std::greater(), [](const Device& device) {
    const bool is_cuda = device.kind == DeviceKind::cuda;
    return std::array{is_cuda && device.drives_display, is_cuda, device.is_gpu && !device.is_integrated, device.is_gpu,
                      device.kind == DeviceKind::cpu};
  });
  return usable;
}

Device choose_device(std::span<const Device> devices, std::string_view wanted, const Demand& demand) {
  if (!std::regex_match(wanted.begin(), wanted.end(), std::regex("auto|cpu|(cuda|opencl)(:[0-9]+)?"))) {
    throw UsageError(fmt::format("'{}' is not a device; write auto, cpu, cuda[:INDEX] or opencl[:INDEX]", wanted));
  }
  // An id without an index stands for a whole family, or for GPUs that have no driver.
  const auto is_wanted = [&](const Device& device) {
    const auto family = [](std::string_view id) { return id.substr(0, id.find(':')); };
    return wanted == "auto" || wanted == device.id || wanted == family(device.id) || family(wanted) == device.id;
  };
  std::string first_shortfall;
  for (Device device : by_preference(devices)) {
    if (!is_wanted(device)) continue;
    device.drawing = demand.drawing;
    device.host_sharers = demand.host_sharers;
    const std::string lack = shortfall(device, demand);
    if (lack.empty()) return device;
    if (first_shortfall.empty()) first_shortfall = lack;
  }
  if (!first_shortfall.empty()) throw Error(first_shortfall);
  const auto unusable = std::ranges::find_if(devices, is_wanted);
  throw Error(fmt::format(
      "cannot use {}: {}", wanted,
      unusable != devices.end() ? unusable->reason : "there is no such device; 'virial devices' lists them"));
}

Device find_device(std::string_view wanted, const Demand& demand) {
  if (wanted == "cpu") return choose_device(std::array{cpu::describe_device()}, wanted, demand);
  const bool wants_opencl = wanted.starts_with("opencl");
  const std::vector<Device> gpus = list_gpus(!wants_opencl, wants_opencl);
  const auto serves = [&](const Device& device) { return device.available() && shortfall(device, demand).empty(); };
  return choose_device(wanted == "auto" && std::ranges::none_of(gpus, serves) ? list_devices() : gpus, wanted, demand);
}

std::string describe_fitness(const Device& device) {
  const char* display = device.drives_display ? ", drives the display" : "";
  if (!device.available()) return fmt::format("unavailable: {}{}", device.reason, display);
  return fmt::format("{:.1f} GB{}{}", 1e-9 * static_cast<double>(device.memory), display,
                     device.has_float64 ? "" : ", no double precision");
}

std::unique_ptr<Context> make_context(const Device& device, int threads) {
  if (device.kind == DeviceKind::cuda) return cuda::make_context(device);
  if (device.kind == DeviceKind::opencl) return opencl::make_context(device);
  return cpu::make_context(device, threads);
}

}  // namespace virial
