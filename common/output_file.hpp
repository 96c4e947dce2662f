#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#include "common/os/files.hpp"
#include "common/owner.hpp"

namespace virial {

/// What the names of other files that a file holds count from.
inline std::filesystem::path folder_of(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).lexically_normal().parent_path();
}

/// How a file in `folder` names another, for every system: with slashes, and in full where that is on another drive.
inline std::string name_from(const std::filesystem::path& folder, const std::filesystem::path& file) {
  return std::filesystem::absolute(file).lexically_normal().lexically_proximate(folder).generic_string();
}

/// A file that appears whole or not at all: it is written beside its path, and renamed onto it by commit().
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  void wait_for_disk();
  /// It first waits for the disk, unless the file is one of many that can be made again.
  void commit(bool waits = true);

  /// Throws unless the file may grow to this size, for a library that cannot survive a failed write.
  void require_space(std::uint64_t bytes);

  /// For a library or program that opens files itself. It must have closed it before commit().
  [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

 private:
  [[noreturn]] void fail() const;

  std::filesystem::path path_;
  std::filesystem::path draft_;
  Owner<std::FILE, std::fclose> file_;
};

/// Throws what writing to `path` would, so that a long run does not find out at its end.
inline void require_writable(const std::filesystem::path& path) {
  if (!os::is_stream(path)) const OutputFile trial(path);
}

}  // namespace virial
