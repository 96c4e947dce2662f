#pragma once

#include <future>
#include <optional>

#include "app/window/settings.hpp"
#include "render/film/recorder.hpp"

namespace virial::app {

/// Like "virial-film-003.mp4" in the output folder, with a number that is not taken.
std::filesystem::path unused_name(const Settings& settings, const char* kind, const std::string& extension);

/// Screenshots and recordings of the window. Files are finished on other threads.
class WindowRecorder {
 public:
  WindowRecorder() = default;
  WindowRecorder(const WindowRecorder&) = delete;
  WindowRecorder& operator=(const WindowRecorder&) = delete;
  ~WindowRecorder();

  void screenshot(const Settings& settings, const render::Picture& picture);

  /// A recording keeps the size that it began with.
  void start(const Settings& settings, glm::ivec2 window_size);
  /// The caller draws on picture() first. After a failure the recording has stopped.
  void add_frame();
  void stop();

  /// The file that has been finished since the last call, if any. Throws if that failed.
  std::optional<std::filesystem::path> collect();

  [[nodiscard]] bool recording() const { return recorder_ && !finishing_.valid(); }
  [[nodiscard]] bool busy() const { return recorder_ || shot_.valid(); }
  [[nodiscard]] double seconds() const;
  [[nodiscard]] const render::Picture& picture() const { return *picture_; }

 private:
  std::unique_ptr<render::Picture> picture_;
  std::unique_ptr<render::Recorder> recorder_;
  std::future<void> finishing_;
  render::Readback readback_;
  std::future<std::filesystem::path> shot_;
};

}  // namespace virial::app
