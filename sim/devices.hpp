#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"

namespace virial {

/// Every device, with those that cannot be used and why: CUDA, then OpenCL, then the CPU.
std::vector<Device> list_devices();

/// The device that `--device wanted` means. Throws if the name is wrong or the device is unavailable.
Device choose_device(std::span<const Device> devices, std::string_view wanted);

/// The same among the real devices. It asks only the drivers that it needs to, as some are slow to start.
Device find_device(std::string_view wanted);

/// Those that can be used, in the order that `auto` prefers: CUDA on the display's GPU, other CUDA devices, OpenCL
/// GPUs, the CPU back end, other OpenCL devices.
std::vector<Device> by_preference(std::span<const Device> devices);

/// Its memory and peculiarities, or why it cannot be used.
std::string describe_fitness(const Device& device);

/// Throws if `count` bodies cannot fit the device or the host. Quick, so it can precede making them.
void require_room(const Device& device, std::size_t count);

/// `threads` limits the work on the CPU; 0 is all.
std::unique_ptr<Backend> make_backend(const Device& device, const Bodies& bodies, int threads);

}  // namespace virial
