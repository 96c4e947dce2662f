#include "app/window/tracks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace virial::app {
namespace {

template <class Item>
Item take(std::vector<Item>& items, std::size_t which) {
  Item item = items.at(which);
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(which));
  return item;
}

/// After those that are no later.
template <class Item, class When>
std::size_t insert(std::vector<Item>& items, const Item& item, const When& when) {
  const auto is_later = [&](const Item& other) { return std::invoke(when, other) > std::invoke(when, item); };
  const auto place = items.insert(std::ranges::find_if(items, is_later), item);
  return place - items.begin();
}

/// For keys that cannot share a moment.
template <class Key>
std::size_t insert_alone(std::vector<Key>& keys, Key key) {
  while (std::ranges::any_of(keys, [&](const Key& other) { return std::abs(other.seconds - key.seconds) < 0.005; }))
    key.seconds += 0.01;
  return insert(keys, key, &Key::seconds);
}

double time_at(const UiState& ui, double seconds) {
  const RunStatus& status = ui.status;
  return status.physics.gravity.time_after(status.time, (seconds - status.progress.seconds) * kFramesPerSecond *
                                                            status.progress.steps_per_frame *
                                                            std::copysign(status.physics.dt, status.info->physics.dt));
}

/// The scene's own, without those that only change the look.
std::vector<Event> scripted_events(const UiState& ui) {
  Description scene;
  scene.events = ui.status.info->description.events;
  Staging::take_from(scene);
  return scene.events;
}

double seconds_of(const UiState& ui, const Event& event) {
  const Description& scene = ui.status.info->description;
  return event.time ? ui.seconds_at(*event.time) : seconds_at_step(scene.events, scene.steps_per_frame, event.step);
}

std::string label_of(const Event& event) {
  if (event.add) return "Add " + (event.add->name.empty() ? std::string(name_of(event.add->model)) : event.add->name);
  if (event.edit) return (event.edit->remove ? "Delete " : "Change ") + event.edit->body;
  return event.resample ? "New count" : event.hold > 0 ? "Hold" : "Physics";
}

std::size_t put_event(UiState& ui, std::optional<std::size_t> key, std::optional<double> seconds) {
  Description scene = ui.scene();
  const std::size_t scripted = scene.events.size();
  std::vector<Event> edits = ui.status.edits;
  const bool is_edit = key >= scripted;
  std::vector<Event>& events = is_edit ? edits : scene.events;
  Event event =
      key ? take(events, *key - (is_edit ? scripted : 0)) : Event{.physics = {setting::kDt(ui.status.physics.dt)}};
  std::size_t place = 0;
  if (seconds) {
    if (event.time) event.time = time_at(ui, *seconds);
    event.step = event.time ? 0 : step_at_seconds(scene.events, scene.steps_per_frame, *seconds);
    place = insert(events, event, [&](const Event& some) { return seconds_of(ui, some); });
  }
  is_edit ? ui.simulation.set_edits(edits) : ui.set_scene(scene);
  ui.seek(ui.status.progress.seconds);
  return place + (is_edit ? scripted : 0);
}

}  // namespace

std::vector<TrackKey> keys_on(const UiState& ui, Track track) {
  std::vector<TrackKey> keys;
  const auto add = [&](double from, double to, const std::string& label, const char* table) {
    keys.push_back({from, to, label, table != nullptr ? fmt::format("{}.{}.", table, keys.size() + 1) : ""});
  };
  const auto add_events = [&](std::span<const Event> events, const char* table) {
    for (const Event& event : events) add(seconds_of(ui, event), seconds_of(ui, event), label_of(event), table);
  };
  switch (track) {
    case Track::camera:
      for (const Keyframe& key : ui.staging.path) add(key.seconds, key.seconds, "", "keyframe");
      break;
    case Track::pace:
      for (const PaceKey& key : ui.staging.pace) add(key.seconds, key.seconds, fmt::format("×{:g}", key.speed), "pace");
      break;
    case Track::look:
      for (const Cue& cue : ui.staging.cues) add(ui.seconds_of(cue), ui.seconds_of(cue), "", nullptr);
      break;
    case Track::captions:
      for (const Caption& caption : ui.staging.captions)
        add(ui.in_seconds(caption).from, ui.in_seconds(caption).to, caption.text, "caption");
      break;
    case Track::events:
      add_events(scripted_events(ui), "event");
      add_events(ui.status.edits, nullptr);
  }
  return keys;
}

std::size_t add_key(UiState& ui, Track track) {
  const double now = ui.status.progress.seconds;
  const double rounded = std::floor(100 * now + 1e-6) / 100;
  Staging& staging = ui.staging;
  if (track == Track::camera) return ui.director.add_keyframe(rounded);
  if (track == Track::pace) return insert_alone(staging.pace, {rounded, Pace(staging.pace).speed_at(now)});
  if (track == Track::look)
    return insert(staging.cues, {rounded, ui.look}, [&](const Cue& cue) { return ui.seconds_of(cue); });
  if (track == Track::events) return put_event(ui, std::nullopt, now);
  // It begins early enough to have faded in, so that it shows as it is typed.
  const Pace pace = ui.pace();
  staging.captions.push_back({"Your words", std::max(0.0, rounded - 0.5),
                              std::ceil(100 * pace.scene_seconds(pace.film_seconds(now) + 3)) / 100});
  return staging.captions.size() - 1;
}

std::size_t move_key(UiState& ui, Track track, std::size_t key, double from, double to) {
  Staging& staging = ui.staging;
  if (track == Track::camera) return insert_alone(staging.path, {from, take(staging.path, key).pose});
  if (track == Track::pace) return insert_alone(staging.pace, {from, take(staging.pace, key).speed});
  if (track == Track::events) return put_event(ui, key, from);
  if (track == Track::look) {
    Cue cue = take(staging.cues, key);
    if (cue.time) cue.time = time_at(ui, from);
    cue.seconds = cue.time ? 0 : from;
    return insert(staging.cues, cue, [&](const Cue& some) { return ui.seconds_of(some); });
  }
  Caption& caption = staging.captions.at(key);
  to = std::max(to, from + 0.1);
  if (caption.from_time) {
    caption.from_time = time_at(ui, from);
    caption.to_time = time_at(ui, to);
  } else {
    caption.from = from;
    caption.to = to;
  }
  return key;
}

void delete_key(UiState& ui, Track track, std::size_t key) {
  if (track == Track::camera) take(ui.staging.path, key);
  if (track == Track::pace) take(ui.staging.pace, key);
  if (track == Track::look) take(ui.staging.cues, key);
  if (track == Track::captions) take(ui.staging.captions, key);
  if (track == Track::events) put_event(ui, key, std::nullopt);
}

}  // namespace virial::app
