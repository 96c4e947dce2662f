#include "common/os/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

namespace virial::os {
namespace {

std::filesystem::path own_folder(const char* variable, const char* usual) {
  const char* given = std::getenv(variable);
  if (given != nullptr && given[0] == '/') return std::filesystem::path(given) / "virial";
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::filesystem::path(home) / usual / "virial" : "";
}

}  // namespace

bool is_stream(const std::filesystem::path& path) {
  std::error_code missing;
  return is_other(path, missing) || path.parent_path() == "/dev" || path.parent_path() == "/dev/fd";
}

std::FILE* open_to_write(const std::filesystem::path& path, bool appends) {
  return std::fopen(path.c_str(), appends ? "abe" : "wbe");
}

bool reserve(std::FILE* file, std::uint64_t bytes) {
  const auto size = static_cast<off_t>(bytes);
  return ftruncate(fileno(file), size) == 0 && (fallocate(fileno(file), 0, 0, size) == 0 || errno == EOPNOTSUPP);
}

bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0; }

std::error_code replace(const std::filesystem::path& from, const std::filesystem::path& to) {
  std::error_code failure;
  rename(from, to, failure);
  return failure;
}

std::filesystem::path settings_folder() { return own_folder("XDG_CONFIG_HOME", ".config"); }

std::filesystem::path cache_folder() { return own_folder("XDG_CACHE_HOME", ".cache"); }

std::vector<std::filesystem::path> roots() { return {"/"}; }

bool sorts_before(const std::string& a, const std::string& b) { return strverscmp(a.c_str(), b.c_str()) < 0; }

}  // namespace virial::os
