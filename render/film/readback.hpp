#pragma once

#include <atomic>
#include <deque>
#include <list>

#include "render/film/frame_sink.hpp"

namespace virial::render {

/// Brings pictures to host memory while later ones are drawn. A HostPicture reads GL's own mapped buffer, so it must be
/// dropped before this is.
class Readback {
 public:
  /// Queues a copy, and does not wait for it.
  void start(const Picture& picture);
  /// The oldest copy. It waits only if the GPU has not made it yet.
  HostPicture take();

  [[nodiscard]] std::size_t pending() const { return pending_.size(); }

 private:
  struct Slot {
    PictureFormat format;
    Buffer buffer;
    bool mapped = false;
    std::atomic<bool> busy = false;
  };

  std::list<Slot> slots_;
  std::deque<Slot*> pending_;
};

}  // namespace virial::render
