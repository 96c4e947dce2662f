#include "app/window/ui_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/live/smooth_count.hpp"
#include "common/errors.hpp"
#include "sim/core/host_memory.hpp"
#include "sim/core/spelling.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

std::size_t timeline_bytes(const Settings& settings) {
  return std::min(host_memory_for_bodies() / 4, static_cast<std::size_t>(settings.timeline_megabytes) * 1'000'000);
}

RunSpec for_window(RunSpec spec, glm::ivec2 size, const Settings& settings) {
  spec.drawing = drawing_memory(size, timeline_bytes(settings));
  return with_smooth_count(spec);
}

}  // namespace

UiState::UiState(const RunSpec& first, glm::ivec2 window_size, bool paused, const Settings& stored,
                 const std::filesystem::path& own_folder)
    : settings(stored),
      library(own_folder),
      simulation(for_window(first, window_size, stored), paused, timeline_bytes(stored)),
      devices(list_devices()),
      abandoned(library.abandoned()) {
  refresh();
}

void UiState::refresh() {
  const RunStatus before = std::exchange(status, simulation.status());
  if (!status.changing) spec = status.spec;
  const bool new_source = !before.info || !is_same_opening(before.spec, status.spec);
  if (new_source) {
    ++view.scenes_shown;
    begin_document();
  } else if (before.spec.system != status.spec.system ||
             (before.spec.scene != status.spec.scene && staging.path.empty() && !status.info->description.camera &&
              before.first_view != status.first_view)) {
    director.first_view(status);
  }
  follow_cues();
  collect_tags();
  if (selected && (new_source || is_opening() || *selected >= status.bodies() || status.bodies() < before.bodies() ||
                   (before.info != status.info && before.bodies() != status.bodies()))) {
    select(std::nullopt);
  }
  if (status.saved != before.saved) announce_saved(status.saved);
  if (render_job && render_job->has_ended()) {
    attempt([&] { announce_saved(std::exchange(render_job, nullptr)->result()); });
  }
  simulation.set_shows_plots(look.has_plots());
  keep_time(before.info == status.info && !before.sought ? before.progress.seconds : HUGE_VAL);
}

Shot UiState::shot(glm::ivec2 size) const {
  Shot shot{.pose = director.pose(), .look = look, .size = size};
  if ((recorder.recording() && !settings.record_panel) || covered.x > 0.5F) return shot;
  shot.covered = covered.x;
  if (!shows_tracks || interface_hidden) return shot;
  // A wider view from the same place, in which the film's whole frame is clear of the panels.
  const double wider = std::min(size.x, size.y) / frame_height(size);
  shot.pose.radius *= wider;
  shot.pose.fov = 2 * glm::degrees(std::atan(wider * std::tan(glm::radians(shot.pose.fov / 2))));
  shot.raised = covered.y;
  return shot;
}

double UiState::frame_height(glm::ivec2 size) const {
  const glm::dvec2 room = glm::dvec2(size) * glm::dvec2(1.0F - glm::min(covered, 0.7F));
  return 0.96 * std::min(room.y, room.x * 9 / 16);
}

void UiState::submit() {
  error.clear();
  has_submitted_ = true;
  simulation.submit(spec);
  status.changing = true;
}

void UiState::reverse_time() {
  spec.physics.set(setting::kDt, -spec.physics[setting::kDt].value_or(status.physics.dt));
  submit();
}

void UiState::set_count(std::size_t count) {
  error.clear();
  if (status.steps > 0) return simulation.resample(count);
  spec.bodies = count;
  submit();
}

void UiState::set_key(const Override& change) {
  if (plain_spelling(change.key).starts_with("look.")) {
    Description bare;
    bare.components.emplace_back();
    bare.look = look;
    look = overridden(bare, {&change, 1}, "the slider").look;
    return;
  }
  std::erase_if(spec.overrides, [&](const Override& earlier) { return earlier.key == change.key; });
  spec.overrides.push_back(change);
  submit();
}

void UiState::select(std::optional<std::uint32_t> body) {
  selected = body;
  simulation.track(body);
  if (director.following() == Director::Follow::body) director.follow(Director::Follow::nothing);
}

void UiState::frame_all() {
  if (!status.survey) return;
  if (director.following() == Director::Follow::body) director.follow(Director::Follow::nothing);
  CameraRig& rig = director.steer();
  Pose pose = frame_bodies(status.survey->sample, look, rig.goal());
  pose.target = view.frame(look).basis().local(pose.target);
  rig.glide_to(pose);
}

void UiState::look_along_spin(bool edge) {
  if (!status.survey) return;
  CameraRig& rig = director.steer();
  const Basis basis = view.frame(look).basis();
  const Vec3 axis = basis.local(basis.origin + status.survey->spin_axis);
  rig.glide_to(edge ? edge_on(rig.goal(), axis) : face_on(rig.goal(), axis));
}

void UiState::save_plot(const Plot& plot) {
  attempt([&] {
    const std::filesystem::path path = unused_name(settings, name_of(plot.kind), ".csv");
    write_plot_csv(path, plot);
    announce_saved(path);
  });
}

void UiState::save_take() {
  simulation.save_take([settings = settings] { return unused_name(settings, "take", ".toml"); }, staging);
}

void UiState::save_snapshot() {
  simulation.save_snapshot([settings = settings] { return unused_name(settings, "snapshot", ".hdf5"); });
}

void UiState::announce_saved(const std::filesystem::path& path) {
  notice = fmt::format("Saved {}", path.string());
  since_notice.lap();
}

void UiState::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& failure) {
    error = message_for(failure);
  }
}

}  // namespace virial::app
