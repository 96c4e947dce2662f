#include "render/film/video.hpp"

#include <fmt/format.h>

#include <sstream>

namespace virial::render {
namespace {

using Words = std::vector<std::string>;

/// Splits our own options at blanks. File names never pass through here.
void add_options(Words& words, const std::string& options) {
  std::istringstream stream(options);
  for (std::string word; stream >> word;) words.push_back(word);
}

/// Left to itself, ffmpeg converts with the BT.601 matrix and tags nothing.
std::string to_bt709(const char* pixel_format) {
  return fmt::format(
      "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format={},"
      "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709",
      pixel_format);
}

std::string encoder_options(FilmKind kind, bool transparent, bool live) {
  switch (kind) {
    case FilmKind::mp4:
      return fmt::format("{} -c:v libx264 -preset {} -crf 14 -aq-mode 3 -chromaoffset -4", to_bt709("yuv420p"),
                         live ? "veryfast" : "medium");
    case FilmKind::webm:
      return fmt::format("{} -c:v libvpx-vp9 -crf 10 -b:v 0 -row-mt 1 -deadline {}",
                         to_bt709(transparent ? "yuva420p" : "yuv420p"),
                         live ? "realtime -cpu-used 7" : "good -cpu-used 4");
    case FilmKind::prores:
      return fmt::format("{} -c:v prores_ks -profile:v {}", to_bt709(transparent ? "yuva444p10le" : "yuv422p10le"),
                         transparent ? "4444" : "hq");
    default:
      // A GIF's palette must see every frame first. They wait in a lossless file, so that memory stays bounded.
      return "-c:v ffv1 -pix_fmt bgr0";
  }
}

/// A draft to be tagged is one with its index at the end.
const char* container_options(FilmKind kind, bool to_be_tagged) {
  if (kind == FilmKind::gif) return "-f nut";
  if (kind == FilmKind::prores) return "-f mov";
  return to_be_tagged ? "-f mp4" : kind == FilmKind::webm ? "-f webm" : "-movflags +faststart -f mp4";
}

/// Without its prefix a name could pass for an option or a protocol.
std::string url_of(const OutputFile& file) { return "file:" + file.draft().string(); }

void send_frame(Ffmpeg& encoder, const HostPicture& frame) {
  const std::size_t bytes = frame.format.row_bytes();
  std::vector<std::uint8_t> scratch(bytes);
  for (int y = 0; y < frame.format.size.y; ++y) encoder.write({frame.row(y, scratch.data()), bytes});
}

}  // namespace

std::string film_fault(FilmKind kind, const PictureFormat& format, double fps) {
  const glm::ivec2 even = glm::max(format.size / 2 * 2, 2);
  if (kind != FilmKind::png && kind != FilmKind::gif && even != format.size) {
    return fmt::format("video needs an even width and height, so try {}x{}", even.x, even.y);
  }
  if (format.transparent && (kind == FilmKind::mp4 || kind == FilmKind::gif)) {
    return "transparency needs PNG frames, .webm or .mov";
  }
  return kind == FilmKind::gif && fps > 50 ? "a GIF plays at 50 frames a second at most" : "";
}

Video::Video(const std::filesystem::path& path, FilmKind kind, const PictureFormat& format, double fps, bool live,
             const Immersion& immersion)
    : film_(path), kind_(kind), format_(format), fps_(fps), immersion_(immersion) {
  const auto beside = [&](const char* part) { return path.parent_path() / (part + path.filename().string()); };
  if (kind == FilmKind::gif || (is_tagged_afterwards() && kind == FilmKind::webm)) frames_.emplace(beside("frames-"));
  if (kind == FilmKind::gif) gif_palette_.emplace(beside("palette-"));
  const PictureFormat small{{64, 64}, format.deep};
  Ffmpeg trial(arguments_for(small.size, true));
  trial.write(std::vector<std::uint8_t>(small.bytes()));
  trial.finish();
  encoder_ = std::make_unique<Ffmpeg>(arguments_for(format.size, live));
}

// An MP4 has no place for VP9's alpha, so a transparent WebM gets the one tag that ffmpeg can make itself.
bool Video::is_tagged_afterwards() const {
  return immersion_.needs_tags() && kind_ != FilmKind::gif && !(kind_ == FilmKind::webm && format_.transparent);
}

Words Video::arguments_for(glm::ivec2 size, bool live) const {
  Words words;
  add_options(words, fmt::format("-f rawvideo -pixel_format {} -video_size {}x{} -framerate {} -i pipe:0 {} {}",
                                 format_.deep ? "rgba64le" : "rgba", size.x, size.y, fps_,
                                 encoder_options(kind_, format_.transparent, live),
                                 container_options(kind_, is_tagged_afterwards())));
  if (immersion_.has_two_areas() && !is_tagged_afterwards() && kind_ == FilmKind::webm)
    add_options(words, fmt::format("-metadata:s:v stereo_mode={}",
                                   immersion_.stereo == Stereo::side_by_side ? "left_right" : "top_bottom"));
  words.push_back(url_of(frames_ ? *frames_ : film_));
  return words;
}

void Video::add(HostPicture frame) {
  if (writing_.valid()) writing_.get();
  writing_ = std::async(std::launch::async, send_frame, std::ref(*encoder_), std::move(frame));
  empty_ = false;
}

void Video::make_gif() {
  const std::string frames = url_of(frames_.value());
  const std::string palette = url_of(gif_palette_.value());
  Ffmpeg(
      {"-f", "nut", "-i", frames, "-vf", "palettegen=reserve_transparent=1", "-c:v", "rawvideo", "-f", "nut", palette})
      .finish();
  Ffmpeg({"-f", "nut", "-i", frames, "-f", "nut", "-i", palette, "-lavfi",
          "paletteuse=dither=bayer:bayer_scale=5:diff_mode=rectangle", "-loop", "0", "-f", "gif", url_of(film_)})
      .finish();
}

// A WebM is encoded as an MP4, whose tags ffmpeg then copies. Copying to another MP4 would lose the stereo mode in 7.1.
void Video::make_tagged() {
  tag_immersion((frames_ ? *frames_ : film_).draft(), immersion_);
  if (!frames_) return;
  Words words{"-f", "mp4", "-i", url_of(*frames_)};
  add_options(words, fmt::format("-c copy -strict unofficial {}", container_options(kind_, false)));
  words.push_back(url_of(film_));
  Ffmpeg(words).finish();
}

void Video::finish() {
  if (writing_.valid()) writing_.get();
  if (empty_) return;
  encoder_->finish();
  if (kind_ == FilmKind::gif) make_gif();
  if (is_tagged_afterwards()) make_tagged();
  film_.commit();
}

}  // namespace virial::render
