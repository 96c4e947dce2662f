#include <fmt/format.h>

#include <algorithm>

#include "app/view/quantities.hpp"
#include "app/window/imgui_layer.hpp"
#include "app/window/panels/panels.hpp"
#include "app/window/theme.hpp"

namespace virial::app {

/// Between the scene's clock and the screen, along which the film's seconds are evenly spaced.
struct TimelineBar::Axis {
  std::vector<PaceKey> keys;
  double speed;
  double length;
  float left;
  float width;

  [[nodiscard]] double film_seconds(double seconds) const { return Pace(keys, speed).film_seconds(seconds); }
  [[nodiscard]] float x_of(double seconds) const {
    return left + width * static_cast<float>(std::min(film_seconds(seconds) / length, 1.0));
  }
  [[nodiscard]] double seconds_at(float x) const {
    return std::round(100 * Pace(keys, speed).scene_seconds(length * std::clamp((x - left) / width, 0.0F, 1.0F))) / 100;
  }
};

namespace {

struct Grip {
  bool is_clicked = false;
  bool is_dropped = false;
  float shift = 0;  ///< while it is dragged, and as it is dropped
};

Grip grip(Widgets& widgets, const std::string& label, float from, float to, float top) {
  ImGui::SetCursorScreenPos({from, top});
  ImGui::InvisibleButton(label.c_str(), {std::max(to - from, 1.0F), ImGui::GetFrameHeight()});
  widgets.remember(label);
  const bool is_held = ImGui::IsItemActive() || ImGui::IsItemDeactivated();
  const float shift = is_held ? ImGui::GetMouseDragDelta(ImGuiMouseButton_Left, 3).x : 0;
  return {ImGui::IsItemDeactivated() && shift == 0, ImGui::IsItemDeactivated() && shift != 0, shift};
}

constexpr std::array kTips{"A keyframe of the present view (K)",
                           "The speed changes smoothly from key to key: four make a slow-motion part",
                           "From here on the Look tab sets a look of its own", "Words over the picture",
                           "A change of the physics or the bodies. What you throw in comes here too"};

}  // namespace

void TimelineBar::draw_ruler(UiState& ui, Widgets& widgets, const Axis& axis) {
  const float top = ImGui::GetCursorScreenPos().y;
  const float y = top + ImGui::GetFrameHeight() / 2;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  Film& film = ui.staging.film;
  const std::array ends{film.start, ui.film_end()};
  std::array xs{axis.x_of(ends[0]), axis.x_of(ends[1])};
  // The first item under the pointer takes it.
  for (std::size_t i = 0; i < 2 && ui.shows_tracks; ++i) {
    const float side = i == 0 ? -em(0.7F) : em(0.7F);
    const Grip end = grip(widgets, i == 0 ? "Film's start" : "Film's end", std::min(xs.at(i), xs.at(i) + side),
                          std::max(xs.at(i), xs.at(i) + side), top);
    tooltip("Drag to trim the film");
    xs.at(i) += end.shift;
    list.AddTriangleFilled({xs.at(i), y}, {xs.at(i) + side, y - side * 0.7F}, {xs.at(i) + side, y + side * 0.7F},
                           ImGui::GetColorU32(kWarning));
    if (end.is_dropped && i == 0) film.start = std::min(axis.seconds_at(xs[0]), std::max(0.0, ends[1] - 0.1));
    if (end.is_dropped && i == 1)
      film = {.seconds = std::max(axis.seconds_at(xs[1]), ends[0] + 0.1), .speed = film.speed, .start = film.start};
  }
  grip(widgets, "Timeline", axis.left, axis.left + axis.width, top);
  const double pointed = axis.seconds_at(ImGui::GetIO().MousePos.x);
  if (ImGui::IsItemActivated() || (ImGui::IsItemActive() && ImGui::GetIO().MouseDelta.x != 0)) ui.seek(pointed);
  tooltip(fmt::format("Go to {:.1f} s", axis.film_seconds(pointed) - axis.film_seconds(film.start)));

  list.AddLine({axis.left, y}, {axis.left + axis.width, y}, ImGui::GetColorU32(ImGuiCol_FrameBg), em(0.2F));
  list.AddLine({xs[0], y}, {xs[1], y}, ImGui::GetColorU32(ImGuiCol_FrameBgActive), em(0.2F));
  if (ui.status.sought)
    list.AddCircle({axis.x_of(*ui.status.sought), y}, em(0.4F), ImGui::GetColorU32(kAccent), 0, em(0.1F));
  const float now = axis.x_of(ui.status.progress.seconds);
  list.AddCircleFilled({now, y}, em(0.4F), ImGui::GetColorU32(kAccent));
  if (ui.shows_tracks)
    list.AddLine({now, y}, {now, ImGui::GetWindowPos().y + ImGui::GetWindowHeight() - em(0.35F)},
                 ImGui::GetColorU32(kAccent));
}

void TimelineBar::draw_key(UiState& ui, Widgets& widgets, const Axis& axis, const Chosen& which, const TrackKey& key) {
  const float top = ImGui::GetCursorScreenPos().y;
  const float height = ImGui::GetFrameHeight();
  const bool is_span = which.track == Track::captions;
  const std::string name = fmt::format("{} key {}", name_of(which.track), which.key + 1);
  const float reach = is_span ? 0 : em(0.4F);
  const float start = axis.x_of(key.from);
  const float end = std::max(axis.x_of(key.to), start + (is_span ? em(0.8F) : 0));
  const Grip tail = is_span ? grip(widgets, name + "'s end", end - em(0.4F), end, top) : Grip();
  const Grip body = grip(widgets, name, start - reach, end + reach, top);
  tooltip(key.label);
  const float from = start + body.shift;
  const float to = end + body.shift + tail.shift;
  if (body.is_clicked || tail.is_clicked) {
    chosen_ = which;
    ui.seek(is_span ? std::min(key.from + 0.5, (key.from + key.to) / 2) : key.from);
    if (which.track == Track::camera) ui.director.follow(Director::Follow::path);
  }
  if (body.is_dropped || tail.is_dropped) {
    ui.attempt([&] {
      chosen_ = {which.track, move_key(ui, which.track, which.key, tail.is_dropped ? key.from : axis.seconds_at(from),
                                       axis.seconds_at(to))};
    });
  }

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const bool is_chosen = chosen_ && chosen_->track == which.track && chosen_->key == which.key;
  const float y = top + height / 2;
  if (is_span) {
    list.AddRectFilled({from, top + 1}, {to - 1, top + height - 1},
                       ImGui::GetColorU32(is_chosen ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered), em(0.2F));
  } else {
    list.AddQuadFilled({from - reach, y}, {from, y - reach}, {from + reach, y}, {from, y + reach},
                       ImGui::GetColorU32(is_chosen ? kWarning : kAccent));
  }
  if (which.track != Track::events) {
    const ImVec4 clip(from, top, is_span ? to - em(0.3F) : from + em(3), top + height);
    ImGuiLayer::need_letters(key.label);
    list.AddText(ImGui::GetFont(), em(0.85F), {from + em(0.45F), y - em(0.45F)}, ImGui::GetColorU32(ImGuiCol_Text),
                 key.label.c_str(), nullptr, 0, &clip);
  }
  ImGui::SetCursorScreenPos({axis.left, top});
}

void TimelineBar::draw_track(UiState& ui, Widgets& widgets, const Axis& axis, Track track) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const auto index = static_cast<std::size_t>(track);
  if (widgets.button(fmt::format("+ {}", name_of(track)), kTips.at(index), em(6.4F), false, !ui.status.changing))
    ui.attempt([&] { chosen_ = {track, add_key(ui, track)}; });
  const float height = ImGui::GetFrameHeight();
  ImGui::GetWindowDrawList()->AddRectFilled({axis.left, corner.y}, {axis.left + axis.width, corner.y + height},
                                            ImGui::GetColorU32(ImGuiCol_FrameBg, 0.45F), em(0.2F));
  ImGui::SetCursorScreenPos({axis.left, corner.y});
  const std::vector<TrackKey> keys = keys_on(ui, track);
  for (std::size_t i = 0; i < keys.size(); ++i) draw_key(ui, widgets, axis, {track, i}, keys[i]);
  ImGui::SetCursorScreenPos(corner);
  ImGui::Dummy({1, height});
}

void TimelineBar::draw_chosen(UiState& ui, Widgets& widgets, float bottom) {
  const std::vector<TrackKey> keys = chosen_ ? keys_on(ui, chosen_->track) : std::vector<TrackKey>();
  if (!chosen_ || chosen_->key >= keys.size()) return;
  const Track track = chosen_->track;
  const std::size_t key = chosen_->key;
  const float room = std::max(em(6), bottom - em(1.25F));
  begin_card("Chosen key", {ImGui::GetIO().DisplaySize.x - em(0.75F), em(0.75F)}, {1, 0}, em(17), 0, room);
  coloured_text(kAccent, track == Track::events ? keys[key].label : fmt::format("{}, key {}", name_of(track), key + 1));
  if (!keys[key].table.empty()) editor_.draw(ui, widgets, keys[key].table, std::array<std::string_view, 1>{"look"});
  if (track == Track::look) aside("The Look tab now changes the film from this key to the next.");
  if (track == Track::camera && widgets.button("Use this view", "In place of the key's", -FLT_MIN))
    ui.staging.path.at(key).pose = ui.director.as_scripted(ui.director.pose());
  const float width = width_in_row(2);
  const bool deletes = widgets.button("Delete key", "", width, false, !ui.status.changing);
  ImGui::SameLine();
  if (deletes) ui.attempt([&] { delete_key(ui, track, key); });
  if (widgets.button("Done", "", width) || deletes) chosen_.reset();
  ImGui::End();
}

float TimelineBar::draw(UiState& ui, Widgets& widgets, float left) {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  const float width = screen.x - left - em(0.75F);
  if (width < em(14)) return 0;
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.45F), em(0.35F)});
  begin_card("Timeline bar", {left, screen.y - em(0.75F)}, {0, 1}, width,
             ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoScrollbar);
  ImGui::PopStyleVar();
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {em(0.25F), em(0.15F)});
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float right = corner.x + ImGui::GetContentRegionAvail().x;
  const Pace pace = ui.pace();
  const double now = pace.film_seconds(ui.status.progress.seconds);
  const double start = pace.film_seconds(ui.staging.film.start);
  const double end = pace.film_seconds(ui.film_end());
  if (!ImGui::IsAnyItemActive() && !ImGui::IsMouseReleased(ImGuiMouseButton_Left))
    length_ = std::max({ui.shows_tracks ? 1.1 * end : end, now, 0.1});

  if (widgets.button("Undo", "Ctrl Z", 0, false, ui.history.can_undo())) ui.undo();
  ImGui::SameLine();
  if (widgets.button("Redo", "Ctrl Y", 0, false, ui.history.can_redo())) ui.redo();
  ImGui::SameLine();
  if (widgets.button("Tracks", "The film's camera, pace, look, captions and events (T)", 0, ui.shows_tracks))
    ui.shows_tracks = !ui.shows_tracks;
  ImGui::SameLine();
  if (ui.shows_tracks) {
    if (widgets.button("Rehearse", "Play the film from its start")) ui.rehearse();
    ImGui::SameLine();
    if (widgets.button("Render", "Make the film (Ctrl R)")) ui.sheet = Sheet::render;
  }
  const RunStatus& status = ui.status;
  const std::string reading = !status.is_series ? fmt::format("{:.1f} of {:.1f} s", now - start, end - start)
                              : status.physics.gravity.expands()
                                  ? format_epoch(status.time, status.physics.gravity.cosmos, status.info->units)
                                  : format_time(status.time, std::abs(status.physics.dt), status.info->units);
  const bool has_own_row = ui.shows_tracks || width < em(30);
  if (has_own_row && !ui.shows_tracks) ImGui::NewLine();
  const float text_left = ImGui::GetCursorScreenPos().x;
  ImGui::AlignTextToFramePadding();
  ImGui::TextDisabled("%s", reading.c_str());
  ImGui::SameLine();
  const float from = std::max(text_left + em(7.2F), status.is_series ? ImGui::GetCursorScreenPos().x + em(0.8F) : 0);
  const Axis axis{ui.staging.pace, ui.staging.film.speed, std::max(length_, 0.1), from,
                  std::max(em(1), right - em(0.6F) - from)};
  draw_ruler(ui, widgets, axis);
  for (std::size_t i = 0; i < names_of(Track{}).size() && ui.shows_tracks; ++i)
    draw_track(ui, widgets, axis, static_cast<Track>(i));
  const float height = ImGui::GetWindowHeight() + em(0.5F);
  ImGui::PopStyleVar();
  ImGui::End();
  if (!ui.shows_tracks || ui.selected) chosen_.reset();
  draw_chosen(ui, widgets, screen.y - height);
  return height;
}

}  // namespace virial::app
