#include "common/output_file.hpp"

#include <fmt/format.h>

#include <cstring>

#include "common/errors.hpp"
#include "common/os/process.hpp"

namespace virial {

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)), draft_(path_) {
  if (is_directory(path_)) throw Error(fmt::format("cannot write {}: it is a folder", path_.string()));
  if (!os::is_stream(path_)) {
    if (is_symlink(path_)) path_ = weakly_canonical(path_);
    draft_ = path_.parent_path() / fmt::format(".{:.200}.{}.part", path_.filename().string(), os::process_id());
  }
  file_.reset(os::open_to_write(draft_, draft_ == path_));
  if (!file_) fail();
}

OutputFile::~OutputFile() {
  file_.reset();
  std::error_code ignored;
  if (draft_ != path_) remove(draft_, ignored);
}

void OutputFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
}

void OutputFile::require_space(std::uint64_t bytes) {
  if (!os::reserve(file_.get(), bytes)) fail();
}

void OutputFile::wait_for_disk() {
  if (std::fflush(file_.get()) != 0 || (draft_ != path_ && !os::flush_to_disk(file_.get()))) fail();
}

void OutputFile::commit(bool waits) {
  if (waits) wait_for_disk();
  if (std::fclose(file_.release()) != 0) fail();
  if (const std::error_code failure = draft_ != path_ ? os::replace(draft_, path_) : std::error_code())
    throw Error(fmt::format("cannot write {}: {}", path_.string(), failure.message()));
}

void OutputFile::fail() const { throw Error(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno))); }

}  // namespace virial
