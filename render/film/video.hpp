#pragma once

#include <array>
#include <filesystem>
#include <future>
#include <optional>

#include "common/output_file.hpp"
#include "render/film/ffmpeg.hpp"
#include "render/film/frame_sink.hpp"
#include "render/film/immersion.hpp"

namespace virial::render {

enum class FilmKind : std::uint8_t { mp4, webm, prores, gif, png };

constexpr auto names_of(FilmKind /*tag*/) { return std::array{"mp4", "webm", "mov", "gif", "png"}; }

/// Why a kind of film cannot have these frames; empty if it can.
std::string film_fault(FilmKind kind, const PictureFormat& format, double fps);

/// A video file, encoded by ffmpeg under a hidden name and renamed when it is whole.
class Video final : public FrameSink {
 public:
  /// Encodes a trial frame beside `path`, so that a missing encoder or an unwritable folder shows at once.
  /// `live` prefers speed to size.
  Video(const std::filesystem::path& path, FilmKind kind, const PictureFormat& format, double fps, bool live,
        const Immersion& immersion = {});

  void add(HostPicture frame) override;
  void finish() override;

 private:
  [[nodiscard]] std::vector<std::string> arguments_for(glm::ivec2 size, bool live) const;
  [[nodiscard]] bool is_tagged_afterwards() const;
  void make_gif();
  void make_tagged();

  OutputFile film_;
  std::optional<OutputFile> frames_;  // drafts that are never kept
  std::optional<OutputFile> gif_palette_;
  FilmKind kind_;
  PictureFormat format_;
  double fps_;
  Immersion immersion_;
  bool empty_ = true;
  std::unique_ptr<Ffmpeg> encoder_;
  std::future<void> writing_;  // last, as it waits for the frame that the encoder is taking
};

}  // namespace virial::render
