// libFuzzer's entry to every reader but HDF5's, whose parsing is the library's. Only Error may leave them.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "common/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/fit_physics.hpp"
#include "sim/scene/scene_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (bytes.starts_with("\x89HDF")) return -1;
  static const int kFile = memfd_create("input", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, data, size, 0) != std::ssize(bytes)) std::abort();
  try {
    const virial::BodyFile file = virial::read_body_file(fmt::format("/proc/self/fd/{}", kFile));
    virial::fit_physics(file.bodies, file.gravity, file.softening);
  } catch (const virial::Error&) {
  }
  try {
    virial::parse_scene(bytes, "input");
  } catch (const virial::Error&) {
  }
  return 0;
}
