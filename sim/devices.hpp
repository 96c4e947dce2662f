#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"

namespace virial {

/// Every device, best first, with those that cannot be used and why.
std::vector<Device> list_devices();

/// The device that `--device wanted` means. Throws if the name is wrong or the device is unavailable.
Device choose_device(std::span<const Device> devices, std::string_view wanted);

/// Throws if `count` bodies cannot fit the device or the host. Quick, so it can precede making them.
void require_room(const Device& device, std::size_t count);

/// `threads` limits the CPU back end; 0 is all.
std::unique_ptr<Backend> make_backend(const Device& device, const Bodies& bodies, int threads);

}  // namespace virial
