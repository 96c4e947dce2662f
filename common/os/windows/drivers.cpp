#include "common/os/drivers.hpp"

#include "common/os/windows/win32.hpp"

#include <map>

namespace virial::os {

// Each output of a card is listed, with an id like PCI\VEN_10DE&DEV_2684.
std::vector<Gpu> list_gpus(const std::filesystem::path& /*folder*/) {
  constexpr std::string_view kPrefix = "PCI\\VEN_";
  std::map<std::string, Gpu> cards;
  DISPLAY_DEVICEA output{.cb = sizeof(output)};
  for (DWORD i = 0; EnumDisplayDevicesA(nullptr, i, &output, 0) != 0; ++i) {
    if (!std::string_view(output.DeviceID).starts_with(kPrefix)) continue;
    Gpu& card = cards[output.DeviceID];
    card.vendor = std::strtoul(output.DeviceID + kPrefix.size(), nullptr, 16);
    card.drives_display = card.drives_display || (output.StateFlags & DISPLAY_DEVICE_ATTACHED_TO_DESKTOP) != 0;
  }
  std::vector<Gpu> gpus;
  gpus.reserve(cards.size());
  for (const auto& [id, card] : cards) gpus.push_back(card);
  return gpus;
}

std::string how_to_install_opencl(unsigned vendor) {
  return std::string("install ") + (vendor == kAmd ? "AMD" : "Intel") + "'s own graphics driver, which has OpenCL";
}

std::string how_to_draw_on_nvidia() {
  return "choose High performance for Virial in Settings, System, Display, Graphics";
}

void* find_function(Driver driver, const char* name) {
  HMODULE library =
      LoadLibraryExA(driver == Driver::cuda ? "nvcuda.dll" : "OpenCL.dll", nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  return library != nullptr ? reinterpret_cast<void*>(GetProcAddress(library, name)) : nullptr;
}

}  // namespace virial::os
