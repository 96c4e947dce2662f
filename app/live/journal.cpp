#include "app/live/journal.hpp"

#include <algorithm>
#include <utility>

#include "sim/scene/run.hpp"

namespace virial::app {
namespace {

std::uint64_t step_of(const Journal::value_type& entry) {
  return std::visit([](const auto& either) { return either.step; }, entry);
}

/// The scene's clock, but for holds.
class RunningClock {
 public:
  explicit RunningClock(int steps_per_frame) : steps_per_frame_(steps_per_frame) {}

  double pass(const Journal::value_type& entry) {
    seconds_ += static_cast<double>(step_of(entry) - step_) / (kFramesPerSecond * steps_per_frame_);
    step_ = step_of(entry);
    if (const auto* event = std::get_if<Event>(&entry))
      steps_per_frame_ = event->steps_per_frame.value_or(steps_per_frame_);
    return seconds_;
  }

 private:
  int steps_per_frame_;
  std::uint64_t step_ = 0;
  double seconds_ = 0;
};

/// Below 1 where the machine could not keep up with the scene's clock.
double watched_speed(const Journal& journal, int steps_per_frame) {
  RunningClock clock(steps_per_frame);
  double seconds = 0;
  double waited = 0;
  for (const auto& entry : journal) {
    seconds = clock.pass(entry);
    const auto* sample = std::get_if<ViewSample>(&entry);
    if (sample != nullptr && !sample->held) waited += sample->waited;
  }
  return seconds > 0 && seconds < 0.9 * waited ? std::max(seconds / waited, 1e-4) : 1;
}

void add_keyframe(std::vector<Keyframe>& path, const Keyframe& keyframe) {
  const std::size_t count = path.size();
  const bool still = count >= 2 && path[count - 1].pose == keyframe.pose && path[count - 2].pose == keyframe.pose;
  if (still || (count >= 1 && path.back().seconds >= keyframe.seconds)) path.pop_back();
  path.push_back(keyframe);
}

}  // namespace

Description as_take(Description start, Journal journal, std::uint64_t last_step) {
  std::ranges::stable_sort(journal, {}, step_of);  // the picture lags behind the run
  Description take = std::move(start);
  take.camera.reset();
  take.path.clear();
  take.events.clear();
  take.cues.clear();
  take.follow.clear();
  const std::vector<Caption> captions = take.captions;
  take.film = {.steps = last_step, .speed = watched_speed(journal, take.steps_per_frame)};

  RunningClock clock(take.steps_per_frame);
  double held = 0;
  Look look = take.look;
  for (const auto& entry : journal) {
    const double running = clock.pass(entry);
    if (const auto* event = std::get_if<Event>(&entry)) {
      take.events.push_back(*event);
      continue;
    }
    const auto& sample = std::get<ViewSample>(entry);
    if (take.path.empty()) look = take.look = sample.look;
    Event pause{.step = sample.step, .hold = sample.held ? sample.waited * take.film.speed : 0};
    held += pause.hold;
    if (std::exchange(look, sample.look) != sample.look) pause.look = look;
    if (!take.events.empty() && take.events.back() == Event{.step = sample.step, .hold = take.events.back().hold}) {
      pause.hold += take.events.back().hold;
      take.events.pop_back();
    }
    if (pause.hold > 0 || pause.look) take.events.push_back(pause);
    add_keyframe(take.path, {running + held, sample.pose});
    // A caption stays up through a pause, and those to come wait.
    const double delay = running + held - sample.seconds;
    for (std::size_t i = 0; i < captions.size(); ++i) {
      if (sample.seconds < captions[i].from) take.captions[i].from = std::max(0.0, captions[i].from + delay);
      if (sample.seconds < captions[i].to)
        take.captions[i].to = std::max(captions[i].to + delay, take.captions[i].from + 1e-3);
    }
  }
  return take;
}

}  // namespace virial::app
