#include "app/live/journal.hpp"

#include <algorithm>
#include <utility>

#include "app/view/camera_path.hpp"
#include "sim/core/numbers.hpp"
#include "sim/scene/clocks.hpp"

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

void add_keyframe(std::vector<Keyframe>& path, const Keyframe& keyframe) {
  if (!path.empty() && path.back().seconds >= keyframe.seconds) path.pop_back();
  path.push_back(keyframe);
}

/// A speed that stays needs a key at each end, and no more.
void add_pace(std::vector<PaceKey>& pace, const PaceKey& key) {
  const std::size_t count = pace.size();
  const bool stays = count >= 2 && pace[count - 1].speed == key.speed && pace[count - 2].speed == key.speed;
  if (stays || (count >= 1 && pace.back().seconds >= key.seconds)) pace.pop_back();
  pace.push_back(key);
}

/// A caption stays up through a pause, and those to come wait.
void delay_captions(std::span<const Caption> given, double seconds, double delay, std::vector<Caption>& delayed) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (given[i].from_time) continue;
    if (seconds < given[i].from) delayed[i].from = std::max(0.0, given[i].from + delay);
    if (seconds < given[i].to) delayed[i].to = std::max(given[i].to + delay, delayed[i].from + 1e-3);
  }
}

/// Whether the user only watched the scene's film, and at most changed its physics and bodies.
bool is_as_staged(const Journal& journal) {
  return std::ranges::all_of(journal, [](const Journal::value_type& entry) {
    const auto* sample = std::get_if<ViewSample>(&entry);
    return sample == nullptr || (sample->is_on_path && sample->speed == 1);
  });
}

}  // namespace

Description as_take(Description start, Journal journal, std::uint64_t last_step) {
  std::ranges::stable_sort(journal, {}, step_of);  // the picture lags behind the run
  Description take = std::move(start);
  const Staging staging = Staging::take_from(take);
  take.events.clear();
  if (is_as_staged(journal)) {
    for (const auto& entry : journal) {
      if (const auto* event = std::get_if<Event>(&entry)) take.events.push_back(*event);
    }
    staging.apply_to(take);
    take.film = {.steps = last_step, .speed = staging.film.speed};
    return take;
  }
  take.camera.reset();
  take.follow.clear();
  take.captions = staging.captions;
  take.film = {.steps = last_step, .speed = staging.film.speed};

  const Pace staged(staging.pace);
  RunningClock clock(take.steps_per_frame);
  double held = 0;
  Look look = take.look = staging.look;
  std::vector<Keyframe> flown;
  for (const auto& entry : journal) {
    const double running = clock.pass(entry);
    if (const auto* event = std::get_if<Event>(&entry)) {
      take.events.push_back(*event);
      continue;
    }
    const auto& sample = std::get<ViewSample>(entry);
    const double speed = std::clamp(round_to_two_digits(sample.speed * staged.speed_at(sample.seconds)), 1e-3, 1e3);
    if (flown.empty()) look = take.look = sample.look;
    Event pause{.step = sample.step,
                .hold = sample.held && !sample.is_on_path ? sample.waited * take.film.speed * speed : 0};
    held += pause.hold;
    if (std::exchange(look, sample.look) != sample.look) pause.look = look;
    if (!take.events.empty() && take.events.back() == Event{.step = sample.step, .hold = take.events.back().hold}) {
      pause.hold += take.events.back().hold;
      take.events.pop_back();
    }
    if (pause.hold > 0 || pause.look) take.events.push_back(pause);
    add_keyframe(flown, {running + held, sample.pose});
    add_pace(take.pace, {running + held, speed});
    delay_captions(staging.captions, sample.seconds, running + held - sample.seconds, take.captions);
  }
  take.path = fit_keyframes(flown);
  if (std::ranges::all_of(take.pace, [](const PaceKey& key) { return key.speed == 1; })) take.pace.clear();
  return take;
}

}  // namespace virial::app
