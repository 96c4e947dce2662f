#include "render/png_sequence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <stdexcept>
#include <thread>

namespace virial::render {

PngSequence::PngSequence(std::filesystem::path folder, bool overwrite) : folder_(std::move(folder)) {
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  if (failure)
    throw std::runtime_error(fmt::format("cannot make the folder {}: {}", folder_.string(), failure.message()));
  const std::regex frame_name(R"(frame_\d{5,}\.png)");
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (!std::regex_match(entry.path().filename().string(), frame_name)) continue;
    if (!overwrite) {
      throw std::runtime_error(
          fmt::format("{} holds frames already; choose another folder, or add --overwrite", folder_.string()));
    }
    std::filesystem::remove(entry.path());
  }
}

void PngSequence::add(Image image) {
  constexpr std::size_t kPixelBudget = 150'000'000;
  wait_until_pending(std::min<std::size_t>(std::thread::hardware_concurrency(), kPixelBudget / image.pixels.size()));
  pending_.push_back(
      std::async(std::launch::async, write_png, folder_ / fmt::format("frame_{:05}.png", frames_), std::move(image)));
  ++frames_;
}

void PngSequence::finish() { wait_until_pending(0); }

void PngSequence::wait_until_pending(std::size_t most) {
  while (pending_.size() > most) {
    std::future<void> oldest = std::move(pending_.front());
    pending_.pop_front();
    oldest.get();
  }
}

}  // namespace virial::render
