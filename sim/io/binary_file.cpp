#include "sim/io/binary_file.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"

namespace virial {

BinaryFile::BinaryFile(const std::filesystem::path& path) : path_(path), stream_(path, std::ios::binary) {
  if (!stream_) fail_in(path, std::strerror(errno));
  size_ = std::filesystem::file_size(path);
}

Bytes BinaryFile::read(std::uint64_t offset, std::uint64_t count, std::endian order, std::string_view what) {
  if (offset > size_ || count > size_ - offset) fail_in(path_, fmt::format("the file is cut short in {}", what));
  Bytes bytes{std::string(count, '\0'), order};
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(bytes.data.data(), static_cast<std::streamsize>(count)))
    fail_in(path_, fmt::format("cannot read {}", what));
  return bytes;
}

void fail_in(const std::filesystem::path& path, std::string_view message) {
  throw Error(fmt::format("{}: {}", path.string(), message));
}

}  // namespace virial
