#pragma once

#include <filesystem>

#include "app/view/scene_view.hpp"

namespace virial::app {

/// A folder of point clouds, frame_00000.ply and so on.
class PlySequence {
 public:
  /// Throws if it holds some already, unless they may be replaced.
  PlySequence(std::filesystem::path folder, bool overwrite);

  void add(std::uint64_t frame, std::span<const ColouredPoint> points);

 private:
  std::filesystem::path folder_;
  std::vector<std::filesystem::path> earlier_;  // they go when the first new one comes
};

}  // namespace virial::app
