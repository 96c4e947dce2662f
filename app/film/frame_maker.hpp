#pragma once

#include "app/film/film_plan.hpp"
#include "app/film/ply_sequence.hpp"
#include "app/view/composer.hpp"

namespace virial::app {

/// A film's frames, one after another.
class FrameMaker {
 public:
  FrameMaker(FilmSource& source, const render::FilmSettings& settings, const FilmOptions& film);

  const render::Picture& next_frame(const std::stop_token& stop);
  /// All of them. Whatever ends it early, the frames so far are kept. `progress` hears the share that is done. Of
  /// several ranks, one has the recorder.
  void record(render::Recorder* recorder, const std::stop_token& stop, const std::function<void(double)>& progress);

  [[nodiscard]] std::uint64_t frames() const { return timing_.end - timing_.first; }
  /// The last that was made.
  [[nodiscard]] const render::Picture& picture() const { return picture_; }
  [[nodiscard]] const SceneView& view() const { return view_; }
  [[nodiscard]] const Profile& profile() const { return profile_; }

 private:
  [[nodiscard]] Pose pose_at(double seconds) const;
  /// On the scene's clock.
  [[nodiscard]] double seconds_of(double frame) const;
  void run_up(const std::stop_token& stop);

  FilmSource& source_;
  const FilmOptions& film_;
  double fps_;
  Timing timing_;
  std::uint64_t made_ = 0;
  bool is_first_ = true;
  SceneInfo info_;
  SceneView view_;
  Composer composer_;
  render::Picture picture_;
  Profile profile_;
  std::optional<PlySequence> points_;
};

}  // namespace virial::app
