#pragma once

#include <deque>
#include <filesystem>
#include <future>

#include "render/image.hpp"

namespace virial::render {

/// Writes frame_00000.png, frame_00001.png, ... on other threads, with a bounded number waiting.
class PngSequence {
 public:
  /// Makes the folder. Frames that it holds already are an error, or are deleted if `overwrite` is set.
  PngSequence(std::filesystem::path folder, bool overwrite);

  /// Both throw if an earlier frame could not be written.
  void add(Image image);
  void finish();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::size_t frames() const { return frames_; }

 private:
  void wait_until_pending(std::size_t most);

  std::filesystem::path folder_;
  std::size_t frames_ = 0;
  std::deque<std::future<void>> pending_;
};

}  // namespace virial::render
