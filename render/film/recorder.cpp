#include "render/film/recorder.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "render/film/png_sequence.hpp"

namespace virial::render {

Recorder::Recorder(const FilmSettings& settings) : settings_(settings) {
  const std::string name = settings.path.string();
  if (const std::string fault = film_fault(settings.kind, settings.format, settings.fps); !fault.empty()) {
    throw std::runtime_error(fault);
  }
  require_free_space();
  if (settings.kind == FilmKind::png) {
    sink_ = std::make_unique<PngSequence>(settings.path, settings.overwrite, settings.first_frame);
    return;
  }
  const std::filesystem::file_status status = std::filesystem::status(settings.path);
  if (exists(status) && !is_regular_file(status))
    throw std::runtime_error(fmt::format("cannot write {}: it is not a plain file", name));
  if (exists(status) && !settings.overwrite) {
    throw std::runtime_error(fmt::format("{} exists already; choose another name, or add --overwrite", name));
  }
  sink_ = std::make_unique<Video>(settings.path, settings.kind, settings.format, settings.fps, settings.live,
                                  settings.immersion);
}

// Stopping short of a full disk leaves the encoder room to finish the file.
void Recorder::require_free_space() const {
  const std::uintmax_t reserve = 2'000'000 + settings_.format.bytes();
  const std::filesystem::path path = std::filesystem::absolute(settings_.path);
  std::error_code unknown;
  const std::uintmax_t free =
      std::filesystem::space(is_directory(path, unknown) ? path : path.parent_path(), unknown).available;
  if (free < reserve) {
    throw std::runtime_error(fmt::format("the disk that holds {} is full ({:.1f} MB free)", settings_.path.string(),
                                         1e-6 * static_cast<double>(free)));
  }
}

void Recorder::add(const Picture& picture) {
  require_free_space();
  readback_.start(picture);
  ++frames_;
  if (readback_.pending() > 1) sink_->add(readback_.take());
}

void Recorder::flush() {
  while (readback_.pending() > 0) sink_->add(readback_.take());
}

void Recorder::finish() {
  flush();
  sink_->finish();
}

}  // namespace virial::render
