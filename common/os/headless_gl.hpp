#pragma once

#include <memory>
#include <string>

namespace virial::os {

/// An OpenGL 4.3 context with nothing on screen, current on this thread for as long as the result lives.
/// Under Linux it needs no display, and the GPU that computes draws too, if it can: the one with this number of CUDA's,
/// or in this slot. Otherwise processes that share a machine take its GPUs in turn. Windows chooses by itself.
std::shared_ptr<void> open_headless_gl(int cuda_device, const std::string& pci_slot, unsigned turn);

}  // namespace virial::os
