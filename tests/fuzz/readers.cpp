// libFuzzer's entry to every reader but HDF5's, whose parsing is the library's. Only Error may leave them.
// VIRIAL_FUZZ is "scene" or "spectrum" for those readers. Otherwise the input's content picks one for bodies.

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "common/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/cosmology.hpp"
#include "sim/scene/fit_physics.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial {
namespace {

std::string file_of(std::string_view bytes) {
  static const int kFile = memfd_create("input", 0);
  if (ftruncate(kFile, 0) != 0 || pwrite(kFile, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) std::abort();
  return fmt::format("/proc/self/fd/{}", kFile);
}

/// Carrying a catalogue's orbits to their date takes far longer than parsing them. So nearly all inputs ask for a date
/// outside the ephemeris, which is refused between the two.
void read_bodies(std::string_view bytes) {
  const bool is_carried = std::hash<std::string_view>()(bytes) % 4096 == 0;
  const Selection selection{.date = is_carried ? std::nullopt : std::optional(1e7)};
  const BodyFile file = read_body_file(file_of(bytes), Numbers::in_units, {}, selection);
  fit_physics(file.bodies, file.gravity, file.softening);
}

/// What is accepted must be written as text that is accepted too.
void read_scene(std::string_view bytes) {
  const std::string text = scene_as_text(parse_scene(bytes, "input", "/"), "/");
  try {
    parse_scene(text, "written", "/");
  } catch (const Error& failure) {
    throw std::logic_error(failure.what());
  }
}

}  // namespace
}  // namespace virial

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  static const char* const kReader = std::getenv("VIRIAL_FUZZ");
  const std::string_view reader = kReader != nullptr ? kReader : "";
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (bytes.starts_with("\x89HDF")) return -1;
  if (reader == "scene") {
    virial::read_scene(bytes);
  } else if (reader == "spectrum") {
    const virial::LinearSpectrum spectrum({.spectrum = virial::file_of(bytes)});
  } else {
    virial::read_bodies(bytes);
  }
  return 0;
} catch (const virial::Error&) {
  return 0;
}
