#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace virial {

/// Bytes of a file, in a known byte order. Offsets must lie within them.
struct Bytes {
  std::string data;
  std::endian order = std::endian::native;

  template <class T>
  [[nodiscard]] T at(std::size_t offset) const {
    std::array<char, sizeof(T)> raw{};
    std::memcpy(raw.data(), data.data() + offset, sizeof(T));
    if (order != std::endian::native) std::ranges::reverse(raw);
    return std::bit_cast<T>(raw);
  }

  /// Item `index` of an array whose items are 4 or 8 bytes wide.
  [[nodiscard]] double real(std::size_t index, std::size_t width) const {
    return width == 4 ? at<float>(4 * index) : at<double>(8 * index);
  }

  template <class T>
  void append(T value) {
    auto raw = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order != std::endian::native) std::ranges::reverse(raw);
    data.append(raw.data(), raw.size());
  }
};

/// Reads only what the file holds, so a damaged count never causes a large allocation.
class BinaryFile {
 public:
  explicit BinaryFile(const std::filesystem::path& path);

  /// `what` names the part, for the message if the file ends within it.
  Bytes read(std::uint64_t offset, std::uint64_t count, std::endian order, std::string_view what);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

[[noreturn]] void fail_in(const std::filesystem::path& path, std::string_view message);

}  // namespace virial
