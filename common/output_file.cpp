#include "common/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "common/errors.hpp"

namespace virial {

bool is_stream(const std::filesystem::path& path) {
  std::error_code missing;
  return is_other(path, missing) || path.parent_path() == "/dev" || path.parent_path() == "/dev/fd";
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)), draft_(path_) {
  if (is_directory(path_)) throw Error(fmt::format("cannot write {}: it is a folder", path_.string()));
  if (!is_stream(path_)) {
    if (is_symlink(path_)) path_ = weakly_canonical(path_);
    draft_ = path_.parent_path() / fmt::format(".{:.200}.{}.part", path_.filename().string(), getpid());
  }
  file_.reset(std::fopen(draft_.c_str(), draft_ == path_ ? "abe" : "wbe"));
  if (!file_) fail();
}

OutputFile::~OutputFile() {
  std::error_code ignored;
  if (draft_ != path_) remove(draft_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::require_space(std::uint64_t bytes) {
  const int file = fileno(file_.get());
  const auto size = static_cast<off_t>(bytes);
  if (ftruncate(file, size) != 0 || (fallocate(file, 0, 0, size) != 0 && errno != EOPNOTSUPP)) fail();
}

void OutputFile::wait_for_disk() {
  if (std::fflush(file_.get()) != 0 || (draft_ != path_ && fsync(fileno(file_.get())) != 0)) fail();
}

void OutputFile::commit(bool waits) {
  if (waits) wait_for_disk();
  if (std::fflush(file_.get()) != 0 || (draft_ != path_ && std::rename(draft_.c_str(), path_.c_str()) != 0)) fail();
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno))); }

}  // namespace virial
