#include "common/os/drivers.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <fstream>

namespace virial::os {
namespace {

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

std::vector<Gpu> list_gpus(const std::filesystem::path& folder) {
  std::vector<Gpu> gpus;
  std::string boot_slot;
  for (const auto& entry : entries_of(folder)) {
    if (!word_in(entry.path() / "class").starts_with("0x03")) continue;  // display controllers
    const auto vendor = static_cast<unsigned>(std::strtoul(word_in(entry.path() / "vendor").c_str(), nullptr, 16));
    gpus.push_back({entry.path().stem(), vendor, has_monitor(entry.path())});
    if (word_in(entry.path() / "boot_vga") == "1") boot_slot = gpus.back().slot;
  }
  if (std::ranges::none_of(gpus, &Gpu::drives_display)) {
    for (Gpu& gpu : gpus) gpu.drives_display = gpu.slot == boot_slot;
  }
  std::ranges::sort(gpus, {}, &Gpu::slot);
  return gpus;
}

std::string how_to_install_opencl(unsigned vendor) {
  return fmt::format(
      "install an OpenCL driver, such as {}, or mesa-opencl-icd (Mesa 23.1 or later) with RUSTICL_ENABLE={} set",
      vendor == kAmd ? "rocm-opencl-icd" : "intel-opencl-icd", vendor == kAmd ? "radeonsi" : "iris");
}

std::string how_to_draw_on_nvidia() { return "set __NV_PRIME_RENDER_OFFLOAD=1 and __GLX_VENDOR_LIBRARY_NAME=nvidia"; }

void* find_function(Driver driver, const char* name) {
  void* library = dlopen(driver == Driver::cuda ? "libcuda.so.1" : "libOpenCL.so.1", RTLD_LAZY);
  return library != nullptr ? dlsym(library, name) : nullptr;
}

}  // namespace virial::os
