#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/compute/context.hpp"
#include "sim/core/device.hpp"
#include "sim/room.hpp"

namespace virial {

/// Every device, with those that cannot be used and why: CUDA, then OpenCL, then the CPU.
std::vector<Device> list_devices();

/// What a run asks of its device.
struct Demand {
  std::size_t bodies = 0;
  bool float64 = false;
  DrawingMemory drawing;
  unsigned host_sharers = 1;
};

/// The device that `--device wanted` means: of those that the name covers, the best that meets the demand. Throws if
/// the name is wrong or there is none.
Device choose_device(std::span<const Device> devices, std::string_view wanted, const Demand& demand = {});

/// The same among the real devices. It asks only the drivers that it needs to, as some are slow to start.
Device find_device(std::string_view wanted, const Demand& demand = {});

/// Those that can be used, in the order that `auto` prefers: CUDA on the display's GPU, other CUDA devices, discrete
/// OpenCL GPUs, integrated ones, the CPU, other OpenCL devices.
std::vector<Device> by_preference(std::span<const Device> devices);

/// Its memory and peculiarities, or why it cannot be used.
std::string describe_fitness(const Device& device);

/// `threads` limits the work on the CPU; 0 is all.
std::unique_ptr<Context> make_context(const Device& device, int threads = 0);

}  // namespace virial
