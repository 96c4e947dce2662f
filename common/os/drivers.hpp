// The machine's GPUs, and their drivers' libraries, which are loaded only if they are there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/errors.hpp"

namespace virial::os {

/// PCI's numbers.
inline constexpr unsigned kNvidia = 0x10de;
inline constexpr unsigned kAmd = 0x1002;
inline constexpr unsigned kIntel = 0x8086;

struct Gpu {
  std::string slot;  ///< empty if it is not known
  unsigned vendor = 0;
  bool drives_display = false;  ///< a monitor is connected to it or, where none is known, it showed the boot
};

/// It takes no driver or toolkit. Linux's are found in `folder`.
std::vector<Gpu> list_gpus(const std::filesystem::path& folder = "/sys/bus/pci/devices");

/// A few words for the user.
std::string how_to_install_opencl(unsigned vendor);
std::string how_to_draw_on_nvidia();

enum class Driver : std::uint8_t { cuda, opencl };

/// Null if the driver is not installed, or lacks it.
void* find_function(Driver driver, const char* name);

/// Throws DeviceFailure. Destructors never meet it, as a driver that can make a thing can also release it.
[[noreturn]] void fail_for_lack_of(const char* function);

template <std::size_t Size>
struct FunctionName {
  constexpr FunctionName(const char (&name)[Size]) { std::copy_n(name, Size, text); }
  char text[Size]{};
};

/// `call` has the type of a driver's function, and looks for that one when it is first called.
template <Driver Owner, FunctionName Name, class Function>
struct LateBound;

template <Driver Owner, FunctionName Name, class Result, class... Parameters>
struct LateBound<Owner, Name, Result(Parameters...)> {
  static Result call(Parameters... values) {
    static auto* const kFunction = reinterpret_cast<Result (*)(Parameters...)>(find_function(Owner, Name.text));
    if (kFunction == nullptr) fail_for_lack_of(Name.text);
    return kFunction(values...);
  }
};

}  // namespace virial::os
