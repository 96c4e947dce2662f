#pragma once

#include "render/film/readback.hpp"
#include "render/film/video.hpp"

namespace virial::render {

struct FilmSettings {
  std::filesystem::path path;  ///< a folder for PNG frames
  FilmKind kind = FilmKind::png;
  PictureFormat format;
  double fps = 30;
  bool overwrite = false;
  bool live = false;
  Immersion immersion;
  std::uint64_t first_frame = 0;  ///< the number in the first PNG's name
};

/// From pictures on the GPU to a film on disk, with neither the copy nor the encoding in the caller's way.
class Recorder {
 public:
  /// Throws for all that can be known to fail, and changes no earlier film.
  explicit Recorder(const FilmSettings& settings);

  void add(const Picture& picture);
  /// Hands the last frames to the encoder. After that, finish() may be called from any thread.
  void flush();
  /// Leaves a whole film of the frames so far.
  void finish();

  [[nodiscard]] const FilmSettings& settings() const { return settings_; }
  [[nodiscard]] std::size_t frames() const { return frames_; }

 private:
  void require_free_space() const;

  FilmSettings settings_;
  std::size_t frames_ = 0;
  Readback readback_;
  std::unique_ptr<FrameSink> sink_;  // after the readback, whose frames it holds
};

}  // namespace virial::render
