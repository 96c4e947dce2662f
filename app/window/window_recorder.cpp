#include "app/window/window_recorder.hpp"

#include <fmt/format.h>

#include <set>

#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "render/film/png.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {
namespace {

template <class T>
bool is_ready(const std::future<T>& future) {
  return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

std::filesystem::path unused_name(const Settings& settings, const char* kind, const std::string& extension) {
  const std::filesystem::path folder =
      std::filesystem::absolute(settings.output_folder.empty() ? "." : settings.output_folder);
  // Another window's film has only a hidden draft, ".NAME.SOMETHING", until it is finished.
  std::set<std::string> taken;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const std::size_t start = name.starts_with('.') ? 1 : 0;
    taken.insert(name.substr(start, name.find('.', start) - start));
  }
  for (int number = 1;; ++number) {
    const std::string stem = fmt::format("virial-{}-{:03}", kind, number);
    if (!taken.contains(stem)) return (folder / (stem + extension)).lexically_normal();
  }
}

WindowRecorder::~WindowRecorder() {
  try {
    stop();
    if (finishing_.valid()) finishing_.get();
    if (shot_.valid()) shot_.get();
  } catch (const std::exception& failure) {
    tell_user(failure.what());
  }
}

void WindowRecorder::screenshot(const Settings& settings, const render::Picture& picture) {
  if (shot_.valid()) shot_.get();  // its name must be taken first
  readback_.start(picture);
  shot_ = std::async(std::launch::async,
                     [path = unused_name(settings, "shot", ".png"), frame = readback_.take()]() mutable {
                       render::write_png(path, std::exchange(frame, {}));
                       return path;
                     });
}

void WindowRecorder::start(const Settings& settings, glm::ivec2 window_size) {
  if (recorder_) throw Error("the last recording is still being finished");
  const render::FilmKind kind = settings.film_kind;
  const render::PictureFormat format{glm::max(window_size / 2 * 2, 2)};
  picture_ = std::make_unique<render::Picture>(format);
  recorder_ = std::make_unique<render::Recorder>(render::FilmSettings{
      .path = unused_name(settings, "film", kind == render::FilmKind::png ? "" : fmt::format(".{}", name_of(kind))),
      .kind = kind,
      .format = format,
      .fps = kind == render::FilmKind::gif ? 50 : kFramesPerSecond,
      .live = true});
}

void WindowRecorder::add_frame() {
  try {
    recorder_->add(*picture_);
  } catch (...) {
    stop();
    throw;
  }
}

void WindowRecorder::stop() {
  if (!recording()) return;
  try {
    recorder_->flush();
  } catch (...) {
    recorder_.reset();
    throw;
  }
  finishing_ = std::async(std::launch::async, &render::Recorder::finish, recorder_.get());
}

std::optional<std::filesystem::path> WindowRecorder::collect() {
  if (is_ready(shot_)) return shot_.get();
  if (!is_ready(finishing_)) return std::nullopt;
  const std::unique_ptr<render::Recorder> recorder = std::move(recorder_);
  finishing_.get();
  return recorder->frames() > 0 ? std::optional(recorder->settings().path) : std::nullopt;
}

double WindowRecorder::seconds() const {
  return recorder_ ? static_cast<double>(recorder_->frames()) / recorder_->settings().fps : 0;
}

}  // namespace virial::app
