#include "render/film/png_sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <stdexcept>
#include <thread>

#include "common/output_file.hpp"
#include "render/film/png.hpp"

namespace virial::render {

PngSequence::PngSequence(std::filesystem::path folder, bool overwrite, std::uint64_t first)
    : folder_(std::move(folder)), first_(first) {
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  if (failure)
    throw std::runtime_error(fmt::format("cannot write to the folder {}: {}", folder_.string(), failure.message()));
  require_writable(folder_ / "frame.png");
  if (!overwrite && !earlier_frames().empty()) {
    throw std::runtime_error(
        fmt::format("{} holds frames already; choose another folder, or add --overwrite", folder_.string()));
  }
}

std::vector<std::filesystem::path> PngSequence::earlier_frames() const {
  const std::regex frame_name(R"(frame_\d{5,}\.png)");
  std::vector<std::filesystem::path> frames;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (std::regex_match(entry.path().filename().string(), frame_name)) frames.push_back(entry.path());
  }
  return frames;
}

void PngSequence::add(HostPicture frame) {
  constexpr std::size_t kByteBudget = 600'000'000;
  if (frames_ == 0) {
    for (const std::filesystem::path& earlier : earlier_frames()) std::filesystem::remove(earlier);
  }
  wait_until_pending(std::min<std::size_t>(std::thread::hardware_concurrency(), kByteBudget / frame.format.bytes()));
  pending_.push_back(std::async(std::launch::async, write_png,
                                folder_ / fmt::format("frame_{:05}.png", first_ + frames_), std::move(frame)));
  ++frames_;
}

void PngSequence::wait_until_pending(std::size_t most) {
  while (pending_.size() > most) {
    std::future<void> oldest = std::move(pending_.front());
    pending_.pop_front();
    oldest.get();
  }
}

}  // namespace virial::render
