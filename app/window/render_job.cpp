#include "app/window/render_job.hpp"

#include "render/gl.hpp"

#include <GLFW/glfw3.h>

#include "app/film/frame_maker.hpp"
#include "common/owner.hpp"

namespace virial::app {
namespace {

void let_go(GLFWwindow* /*window*/) { glfwMakeContextCurrent(nullptr); }

render::Image preview_of(const render::Picture& frame) {
  constexpr double kSide = 512;
  const glm::ivec2 whole = frame.format().size;
  const glm::ivec2 size =
      glm::max(glm::ivec2(glm::dvec2(whole) * std::min(1.0, kSide / std::max(whole.x, whole.y))), 1);
  const render::Picture small({size});
  glBindFramebuffer(GL_READ_FRAMEBUFFER, frame.framebuffer());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, small.framebuffer());
  glBlitFramebuffer(0, 0, whole.x, whole.y, 0, size.y, size.x, 0, GL_COLOR_BUFFER_BIT, GL_LINEAR);
  render::Image image{.size = size};
  image.pixels.resize(static_cast<std::size_t>(size.x) * size.y);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, small.framebuffer());
  glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
  glReadPixels(0, 0, size.x, size.y, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  return image;
}

}  // namespace

RenderJob::RenderJob(const RunSpec& spec, const CommandOptions& options)
    : settings_(settings_for(options)),
      work_(std::async(std::launch::async, &RenderJob::render, this, spec, options.film, !options.no_interop)) {}

void RenderJob::render(const RunSpec& spec, FilmOptions film, bool allow_interop) {
  glfwMakeContextCurrent(context_.window());
  const Owner<GLFWwindow, let_go> current(context_.window());
  render::Recorder recorder(settings_);
  const std::unique_ptr<FilmSource> source = open_film_source(spec, settings_, film, allow_interop);
  FrameMaker maker(*source, settings_, film);
  Stopwatch since_first;
  Stopwatch since_preview;
  std::optional<double> first;
  maker.record(&recorder, stop_.get_token(), [&](double done) {
    Progress now = progress();
    now.done = done;
    if (!first || since_preview.seconds() > 0.25) {
      now.preview = std::make_shared<render::Image>(preview_of(maker.picture()));
      since_preview.lap();
    }
    if (first) {
      now.seconds_left = since_first.seconds() * (1 - done) / (done - *first);
    } else {
      first = done;
      since_first.lap();
    }
    const std::lock_guard lock(mutex_);
    progress_ = now;
  });
}

RenderJob::Progress RenderJob::progress() const {
  const std::lock_guard lock(mutex_);
  return progress_;
}

std::filesystem::path RenderJob::result() {
  work_.get();
  return settings_.path;
}

}  // namespace virial::app
