#pragma once

#include <deque>
#include <filesystem>
#include <future>
#include <vector>

#include "render/film/frame_sink.hpp"

namespace virial::render {

/// Writes frame_00000.png, frame_00001.png, ... with a thread for each core.
class PngSequence final : public FrameSink {
 public:
  /// Makes the folder. Frames that it holds already are an error, or, with `overwrite`, go when the first new one
  /// comes.
  PngSequence(std::filesystem::path folder, bool overwrite, std::uint64_t first = 0);

  void add(HostPicture frame) override;
  void finish() override { wait_until_pending(0); }

 private:
  [[nodiscard]] std::vector<std::filesystem::path> earlier_frames() const;
  void wait_until_pending(std::size_t most);

  std::filesystem::path folder_;
  std::uint64_t first_;
  std::size_t frames_ = 0;
  std::deque<std::future<void>> pending_;
};

}  // namespace virial::render
