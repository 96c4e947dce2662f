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

UiState::UiState(const RunSpec& first, glm::ivec2 window_size, bool paused, const Settings& stored)
    : settings(stored),
      simulation(for_window(first, window_size, stored), paused, timeline_bytes(stored)),
      devices(list_devices()) {
  refresh();
}

void UiState::refresh() {
  const RunStatus before = std::exchange(status, simulation.status());
  if (!status.changing) spec = status.spec;
  const bool new_source =
      !before.info || before.spec.source != status.spec.source || before.spec.system != status.spec.system;
  if (new_source) {
    director.open(status);
    captions = status.info->description.captions;
    history.clear();
  }
  // A restart keeps the user's look, unless the scene's events had changed it.
  if (new_source || *before.progress.look != *status.progress.look) {
    look = *status.progress.look;
    look.clock = look.clock || settings.clock;
    look.scale_bar = look.scale_bar || settings.scale_bar;
    look.axes = look.axes || settings.axes;
    history.accept({look, captions});
  }
  if (selected && (new_source || *selected >= status.bodies() || status.bodies() < before.bodies() ||
                   (before.info != status.info && before.bodies() != status.bodies()))) {
    select(std::nullopt);
  }
  if (status.saved != before.saved) announce_saved(status.saved);
  simulation.set_shows_plots(look.has_plots());
  if (!playlist.empty() && !status.changing && status.error.empty() &&
      status.progress.seconds >= status.info->description.length())
    turn_page(1);
}

Shot UiState::shot(glm::ivec2 size) const {
  const bool shows_film = recorder.recording() && !settings.record_panel;
  return {
      .pose = director.pose(), .look = look, .size = size, .covered = shows_film || covered.x > 0.5F ? 0 : covered.x};
}

void UiState::submit() {
  error.clear();
  simulation.submit(spec);
}

void UiState::open(const std::string& source) {
  sheet = Sheet::none;
  armed.reset();
  if (source == status.spec.source) return simulation.reset();
  // A count that suits this machine carries over between built-in scenes of plain gravity; all physics belongs to the
  // scene.
  RunSpec next{
      .source = source, .seed = spec.seed, .device = spec.device, .threads = spec.threads, .drawing = spec.drawing};
  const BuiltInScene* built_in = find_built_in_scene(source);
  const auto shares_count = [](const Description& scene) {
    return scene.has_model() && !scene.has_gas() && !scene.is_universe();
  };
  if (shares_count(status.info->description) && spec.bodies) model_count = spec.bodies;
  if (built_in != nullptr && shares_count(built_in->description)) next.bodies = model_count;
  spec = next;
  submit();
}

void UiState::reverse_time() {
  spec.physics.set(setting::kDt, -spec.physics[setting::kDt].value_or(status.physics.dt));
  submit();
}

const TimelineMark* UiState::undoable() const {
  const TimelineMark* latest = nullptr;
  for (const TimelineMark& mark : *status.marks) {
    if (!mark.before.empty() && mark.id < status.rewound_to.value_or(~0ULL)) latest = &mark;
  }
  return latest;
}

void UiState::undo() {
  if (history.comes_first(latest_action())) {
    const PictureHistory::State& earlier = history.undo();
    look = earlier.look;
    captions = earlier.captions;
  } else if (const TimelineMark* mark = undoable()) {
    simulation.rewind(mark->id);
  }
}

void UiState::set_count(std::size_t count) {
  error.clear();
  if (status.steps > 0) return simulation.resample(count);
  spec.bodies = count;
  submit();
}

void UiState::set_key(const Override& change) {
  if (plain_spelling(change.key).starts_with("look.")) {
    look = overridden({.components = {{}}, .look = look}, {&change, 1}, "the slider").look;
    return;
  }
  std::erase_if(spec.overrides, [&](const Override& earlier) { return earlier.key == change.key; });
  spec.overrides.push_back(change);
  submit();
}

void UiState::present(std::vector<std::string> sources, bool full_screen) {
  playlist = std::move(sources);
  page = 0;
  interface_hidden = true;
  wants_full_screen = wants_full_screen || full_screen;
  turn_page(0);
}

void UiState::turn_page(int pages) {
  if (playlist.empty()) return;
  page = (page + playlist.size() + pages) % playlist.size();
  open(playlist[page]);
  director.first_view(status);
  simulation.set_paused(false);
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

void UiState::save_scene() {
  attempt([&] {
    Description scene = status.info->description;
    const bool converted = scene.converts();
    scene.choose(spec.physics);
    if (scene.converts() != converted) scene.convert = converted;
    scene.steps_per_frame = spec.steps_per_frame.value_or(scene.steps_per_frame);
    std::ranges::copy(status.edits, std::back_inserter(scene.events));
    std::ranges::stable_sort(scene.events, {}, &Event::step);
    scene.look = look;
    scene.captions = captions;
    scene.camera = director.as_scripted(director.pose());
    scene.path = director.path;
    const std::filesystem::path path = unused_name(settings, "scene", ".toml");
    write_scene_file(path, scene);
    announce_saved(path);
  });
}

void UiState::save_plot(const Plot& plot) {
  attempt([&] {
    const std::filesystem::path path = unused_name(settings, name_of(plot.kind), ".csv");
    write_plot_csv(path, plot);
    announce_saved(path);
  });
}

void UiState::save_take() {
  simulation.save_take([settings = settings] { return unused_name(settings, "take", ".toml"); }, captions);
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
