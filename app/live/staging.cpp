#include "app/live/staging.hpp"

#include <algorithm>
#include <utility>

#include "sim/scene/clocks.hpp"

namespace virial::app {

Staging Staging::take_from(Description& scene) {
  Staging staging{std::exchange(scene.look, {}), std::exchange(scene.cues, {}), std::exchange(scene.captions, {}),
                  std::exchange(scene.path, {}), std::exchange(scene.pace, {}), std::exchange(scene.film, {})};
  for (Event& event : scene.events) {
    if (const std::optional<Look> look = std::exchange(event.look, {})) {
      const Cue cue{event.time ? 0 : seconds_at_step(scene.events, scene.steps_per_frame, event.step), *look,
                    event.time};
      const auto comes_later = [&](const Cue& other) {
        return cue.time ? other.time > cue.time : other.seconds > cue.seconds;
      };
      staging.cues.insert(std::ranges::find_if(staging.cues, comes_later), cue);
    }
  }
  std::erase_if(scene.events,
                [](const Event& event) { return event == Event{.step = event.step, .time = event.time}; });
  return staging;
}

void Staging::apply_to(Description& scene) const {
  take_from(scene);
  scene.look = look;
  scene.cues = cues;
  scene.captions = captions;
  scene.path = path;
  scene.pace = pace;
  scene.film = film;
}

}  // namespace virial::app
