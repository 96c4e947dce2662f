#include "app/film/ply_sequence.hpp"

#include <fmt/format.h>

#include <bit>
#include <regex>
#include <utility>

#include "common/errors.hpp"
#include "common/output_file.hpp"

namespace virial::app {

PlySequence::PlySequence(std::filesystem::path folder, bool overwrite) : folder_(std::move(folder)) {
  std::filesystem::create_directories(folder_);
  const std::regex frame_name(R"(frame_\d{5,}\.ply)");
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (std::regex_match(entry.path().filename().string(), frame_name)) earlier_.push_back(entry.path());
  }
  if (!overwrite && !earlier_.empty())
    throw Error(
        fmt::format("{} holds PLY frames already; choose another folder, or add --overwrite", folder_.string()));
}

void PlySequence::add(std::uint64_t frame, std::span<const ColouredPoint> points) {
  static_assert(sizeof(ColouredPoint) == 16 && std::endian::native == std::endian::little);
  for (const std::filesystem::path& path : std::exchange(earlier_, {})) std::filesystem::remove(path);
  OutputFile file(folder_ / fmt::format("frame_{:05}.ply", frame));
  file.write(fmt::format(
      "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\nend_header\n",
      points.size()));
  file.write({reinterpret_cast<const char*>(points.data()), points.size_bytes()});
  file.commit();
}

}  // namespace virial::app
