#pragma once

#include <cstdint>
#include <memory>

#include "render/picture.hpp"

namespace virial::render {

/// A picture in host memory: RGBA with premultiplied alpha, bottom row first. Any thread may read it.
struct HostPicture {
  PictureFormat format;
  std::shared_ptr<const std::uint8_t> pixels;

  /// Counting from the top, with straight alpha. `scratch` must hold a row, and is used only if alpha matters.
  const std::uint8_t* row(int y, std::uint8_t* scratch) const;
};

/// Takes frames in order and writes them on other threads. It makes the caller wait rather than hold many.
class FrameSink {
 public:
  FrameSink() = default;
  FrameSink(const FrameSink&) = delete;
  FrameSink& operator=(const FrameSink&) = delete;
  virtual ~FrameSink() = default;

  /// Both throw if an earlier frame could not be written.
  virtual void add(HostPicture frame) = 0;
  virtual void finish() = 0;
};

}  // namespace virial::render
