#pragma once

#include <future>
#include <mutex>

#include "app/film/film_plan.hpp"
#include "render/film/png.hpp"
#include "render/glfw_context.hpp"

namespace virial::app {

/// What `record` does, on a thread and in a context of its own.
class RenderJob {
 public:
  struct Progress {
    double done = 0;  ///< a share
    std::optional<double> seconds_left;
    std::shared_ptr<const render::Image> preview;  ///< a recent frame, small
  };

  /// Throws for options that do not go together.
  RenderJob(const RunSpec& spec, const CommandOptions& options);
  RenderJob(const RenderJob&) = delete;
  RenderJob& operator=(const RenderJob&) = delete;
  ~RenderJob() { cancel(); }

  /// The frames so far are kept.
  void cancel() { stop_.request_stop(); }
  [[nodiscard]] Progress progress() const;
  [[nodiscard]] bool has_ended() const { return work_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }
  /// The film's file, once. Throws why there is no whole one.
  std::filesystem::path result();

 private:
  void render(const RunSpec& spec, FilmOptions film, bool allow_interop);

  render::FilmSettings settings_;
  render::ExtraWindow context_{{16, 16}, "Virial", nullptr};
  std::stop_source stop_;
  mutable std::mutex mutex_;
  Progress progress_;
  std::future<void> work_;  // last, as it waits for the thread
};

}  // namespace virial::app
