#include "sim/io/formats.hpp"

#include <fmt/format.h>

#include <cctype>

#include "sim/core/errors.hpp"
#include "sim/io/csv.hpp"
#include "sim/io/output_file.hpp"

namespace virial {

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

void check_snapshot_path(const std::filesystem::path& path) {
  if (extension_of(path) != ".csv") {
    throw UsageError(fmt::format("{}: the extension picks the format, and must be .csv", path.string()));
  }
  require_writable(path);
}

void write_snapshot(const std::filesystem::path& path, const Bodies& bodies) { write_bodies_csv(path, bodies); }

}  // namespace virial
