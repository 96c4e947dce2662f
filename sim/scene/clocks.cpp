#include "sim/scene/clocks.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace virial {

double seconds_at_step(std::span<const Event> events, int steps_per_frame, std::uint64_t step) {
  double seconds = 0;
  std::uint64_t done = 0;
  const auto run_to = [&](std::uint64_t last) {
    seconds += static_cast<double>(last - std::exchange(done, last)) / (kFramesPerSecond * steps_per_frame);
  };
  for (const Event& event : events) {
    if (event.step > step) break;
    if (event.time) continue;
    run_to(std::max(done, event.step));
    seconds += event.hold;
    steps_per_frame = event.steps_per_frame.value_or(steps_per_frame);
  }
  run_to(step);
  return seconds;
}

std::uint64_t step_at_seconds(std::span<const Event> events, int steps_per_frame, double seconds) {
  std::uint64_t done = 0;
  for (const Event& event : events) {
    if (event.time || event.step < done) continue;
    const double until = static_cast<double>(event.step - done) / (kFramesPerSecond * steps_per_frame);
    if (until > seconds) break;
    seconds -= until + event.hold;
    done = event.step;
    steps_per_frame = event.steps_per_frame.value_or(steps_per_frame);
  }
  return done + std::llround(std::clamp(seconds * kFramesPerSecond * steps_per_frame, 0.0, 1e15));
}

double Pace::speed_at(double seconds) const {
  if (keys_.empty()) return speed_;
  const auto next = std::ranges::upper_bound(keys_, seconds, {}, &PaceKey::seconds);
  if (next == keys_.begin() || next == keys_.end()) return speed_ * (next == keys_.end() ? keys_.back() : *next).speed;
  const PaceKey& last = *std::prev(next);
  return speed_ / std::lerp(1 / last.speed, 1 / next->speed, (seconds - last.seconds) / (next->seconds - last.seconds));
}

double Pace::film_seconds(double seconds) const {
  if (keys_.empty()) return seconds / speed_;
  double film = 0;
  double done = 0;
  const auto play_to = [&](double end) {
    film += (end - done) * (1 / speed_at(done) + 1 / speed_at(end)) / 2;
    done = end;
  };
  for (const PaceKey& key : keys_) {
    if (key.seconds < seconds) play_to(key.seconds);
  }
  play_to(seconds);
  return film;
}

double Pace::scene_seconds(double film) const {
  double done = 0;
  for (const PaceKey& key : keys_) {
    const double length = key.seconds - done;
    const double first = 1 / speed_at(done);
    const double rise = 1 / speed_at(key.seconds) - first;
    const double whole = length * (first + rise / 2);
    if (film < whole && length > 0)
      return done + 2 * film / (first + std::sqrt(first * first + 2 * rise * film / length));
    film -= whole;
    done = key.seconds;
  }
  return done + film * speed_at(done);
}

}  // namespace virial
