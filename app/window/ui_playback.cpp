// The film's time in the window: its pace, looks and captions, and presentations.
#include <algorithm>

#include "app/window/ui_state.hpp"

namespace virial::app {
namespace {

/// When it has faded in, and when it begins to fade out.
std::pair<double, double> whole_span(const Caption& caption) {
  const double ramp = std::min(caption.fade, (caption.to - caption.from) / 2);
  return {caption.from > 0 ? caption.from + ramp : 0, caption.to - std::max(ramp, (caption.to - caption.from) / 20)};
}

}  // namespace

double UiState::seconds_at(double time) const {
  const double step = std::copysign(status.physics.dt, status.info->physics.dt);
  const double ahead = status.physics.gravity.step_between(status.time, time) /
                       (step * status.progress.steps_per_frame * kFramesPerSecond);
  return std::isnan(ahead) ? 0 : std::clamp(status.progress.seconds + ahead, 0.0, 1e6);
}

Caption UiState::in_seconds(Caption caption) const {
  if (!caption.from_time || !caption.to_time) return caption;
  caption.from = seconds_at(*caption.from_time);
  caption.to = seconds_at(*caption.to_time);
  return caption;
}

double UiState::film_end() const {
  const Description& scene = status.info->description;
  const Film& film = staging.film;
  if (film.steps) return seconds_at_step(scene.events, scene.steps_per_frame, *film.steps);
  if (film.seconds) return *film.seconds;
  if (status.physics.gravity.expands() && status.first_time < kToday) return seconds_at(kToday);
  double end = std::max(kUsualSeconds, staging.path.empty() ? 0 : staging.path.back().seconds);
  for (const Caption& caption : staging.captions) end = std::max(end, in_seconds(caption).to);
  return end;
}

void UiState::follow_cues() {
  const auto in_force = [&]() -> Look& {
    return cues_passed_ > 0 && cues_passed_ <= staging.cues.size() ? staging.cues[cues_passed_ - 1].look : staging.look;
  };
  if (look != shown_look_) in_force() = look;
  const auto is_ahead = [&](const Cue& cue) { return seconds_of(cue) > status.progress.seconds + 1e-6; };
  cues_passed_ = std::ranges::find_if(staging.cues, is_ahead) - staging.cues.begin();
  look = in_force();
  look.clock = look.clock || settings.clock;
  look.scale_bar = look.scale_bar || settings.scale_bar;
  look.axes = look.axes || settings.axes;
  shown_look_ = look;
}

void UiState::keep_time(double before) {
  const double now = status.progress.seconds;
  simulation.set_speed(speed * pace().speed_at(now));
  if (status.changing || status.sought) return;
  if (now + 0.5 < waited_at_) waited_at_.reset();
  for (const Caption& caption : staging.captions) {
    const double moment = whole_span(in_seconds(caption)).second;
    if (!caption.waits || before >= moment || now < moment || waited_at_ >= moment - 1e-3) continue;
    waited_at_ = moment;
    return seek(moment);
  }
  const bool is_today = status.paused && status.physics.gravity.expands() && status.time >= kToday;
  if (!playlist.empty() && status.error.empty() && (is_today || now >= film_end() - 1e-6)) show_page(page + 1);
}

void UiState::seek(double seconds, bool paused) {
  simulation.seek(std::max(seconds, 0.0), paused);
  status.sought = seconds;
}

void UiState::reset() {
  std::vector<Event> kept = spec.scene ? status.edits : std::vector<Event>();
  std::erase_if(kept, [](const Event& edit) { return edit.step > 0; });
  simulation.reset();
  if (!kept.empty()) simulation.set_edits(kept);
}

void UiState::rehearse() {
  simulation.reset();  // settings that were changed on the way hold from the start, as in the film
  if (!status.edits.empty()) simulation.set_edits(status.edits);
  seek(staging.film.start, false);
  director.cut_to_path(status);
}

void UiState::present(std::vector<std::string> sources, bool full_screen) {
  guard([this, sources = std::move(sources), full_screen] {
    playlist = sources;
    interface_hidden = second_screen == SecondPicture::off;
    wants_full_screen = wants_full_screen || full_screen;
    show_page(0);
  });
}

void UiState::show_page(std::size_t wanted) {
  page = wanted % playlist.size();
  open(playlist[page]);
  simulation.set_paused(false);
}

void UiState::turn_page(int direction) {
  constexpr double kJustShown = 1.5;
  const double now = status.sought.value_or(status.progress.seconds);
  std::optional<double> nearest;
  for (const Caption& caption : staging.captions) {
    const double shown = whole_span(in_seconds(caption)).first;
    if (direction > 0 ? shown > now + 0.02 && shown < nearest.value_or(film_end())
                      : shown < now - kJustShown && shown > nearest)
      nearest = shown;
  }
  if (nearest) return seek(*nearest, false);
  playlist.empty() ? simulation.set_paused(false) : show_page(page + playlist.size() + direction);
}

}  // namespace virial::app
