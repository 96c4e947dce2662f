// The scene as a document: opened, edited, undone and saved.
#include <algorithm>

#include "app/window/ui_state.hpp"
#include "common/errors.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

constexpr const char* kUntitled = "Untitled";

/// What belongs to the machine and not to the scene.
RunSpec on_same_device(const RunSpec& spec, const std::string& source) {
  return {.source = source,
          .device = spec.device,
          .threads = spec.threads,
          .drawing = spec.drawing,
          .opening = spec.opening};
}

void remember_file(Settings& settings, const std::filesystem::path& path) {
  constexpr std::size_t kMost = 8;
  const std::string name = std::filesystem::absolute(path).lexically_normal().string();
  std::erase(settings.recent, name);
  settings.recent.insert(settings.recent.begin(), name);
  settings.recent.resize(std::min(settings.recent.size(), kMost));
}

}  // namespace

Description UiState::scene() const {
  Description scene = spec.scene && status.changing ? describe(spec) : status.info->description;
  const bool converted = scene.converts();
  scene.choose(spec.physics);
  if (scene.converts() != converted) scene.convert = converted;
  staging.apply_to(scene);
  return scene;
}

Description UiState::document() const {
  Description whole = scene();
  for (const Event& edit : status.edits) {
    const auto comes_later = [&](const Event& event) {
      return (event.time ? step_at_seconds(whole.events, whole.steps_per_frame, seconds_at(*event.time)) : event.step) >
             edit.step;
    };
    whole.events.insert(std::ranges::find_if(whole.events, comes_later), edit);
  }
  if (whole.path.empty() || whole.camera) whole.camera = director.as_scripted(director.pose());
  return whole;
}

void UiState::set_scene(Description changed) {
  Description before = scene();
  const Staging staged = Staging::take_from(changed);
  Staging::take_from(before);
  const bool starts_again = changed != before;
  if (starts_again && status.is_series) throw Error("a series is only played; open one of its snapshots to change it");
  staging = staged;
  if (!starts_again) return;
  staging.apply_to(changed);
  const std::shared_ptr<const Given> given = spec.given;
  spec = on_same_device(spec, spec.source);
  spec.given = given;
  spec.scene = std::make_shared<Description>(std::move(changed));
  submit();
  if (!status.edits.empty()) simulation.set_edits(status.edits);
}

void UiState::start_opening(RunSpec next) {
  sheet = Sheet::none;
  armed.reset();
  shows_welcome = false;
  next.opening = ++openings_;
  spec = std::move(next);
  submit();
}

void UiState::open(const std::string& source) {
  guard([this, source] {
    RunSpec next = on_same_device(spec, source);
    next.seed = spec.seed;
    // A count that suits this machine carries over between built-in scenes of plain gravity.
    const auto shares_count = [](const Description& some) {
      return some.has_model() && !some.has_gas() && !some.is_universe();
    };
    if (shares_count(status.info->description) && spec.bodies) model_count = spec.bodies;
    const BuiltInScene* built_in = find_built_in_scene(source);
    if (built_in != nullptr && shares_count(built_in->description)) next.bodies = model_count;
    if (source == spec.source && !spec.scene) next.bodies = spec.bodies;
    start_opening(next);
  });
}

void UiState::open_new(const Description& first) {
  guard([this, first] {
    RunSpec next = on_same_device(spec, kUntitled);
    next.scene = std::make_shared<Description>(first);
    simulation.set_paused(true);
    wants_builder = true;
    start_opening(next);
  });
}

void UiState::recover(const std::filesystem::path& copy) {
  guard([this, copy] {
    RunSpec next = on_same_device(spec, kUntitled);
    next.scene = std::make_shared<Description>(read_scene_file(copy));
    recovering_ = copy;
    start_opening(next);
  });
}

void UiState::begin_document() {
  Description opened = status.info->description;
  staging = Staging::take_from(opened);
  look = shown_look_;
  director.open(status);
  saved_ = {status.spec, {}, staging};
  history.start(saved_);
  has_submitted_ = false;
  waited_at_.reset();
  const std::string& source = status.spec.source;
  const bool is_file = !status.spec.scene && !status.spec.given && find_built_in_scene(source) == nullptr;
  file = is_file && extension_of(source) == ".toml" ? std::filesystem::absolute(source) : "";
  if (is_file) remember_file(settings, source);
  library.drop_unsaved();

  const std::filesystem::path copy = std::exchange(recovering_, {});
  is_recovered_ = !copy.empty() && status.spec.scene;
  if (!is_recovered_) return;
  attempt([&] {
    library.keep_unsaved(*status.spec.scene);
    std::filesystem::remove(copy);
    std::erase(abandoned, copy);
  });
}

// Trying other settings, looks and missiles on a ready-made scene is play, and no work to be lost.
bool UiState::has_unsaved_work() const {
  Staging unlooked = staging;
  unlooked.look = saved_.staging.look;
  for (std::size_t i = 0; i < std::min(unlooked.cues.size(), saved_.staging.cues.size()); ++i)
    unlooked.cues[i].look = saved_.staging.cues[i].look;
  const bool is_own = spec.scene || !file.empty();
  return is_recovered_ || spec.scene != saved_.spec.scene || unlooked != saved_.staging ||
         (is_own && (staging != saved_.staging || status.edits != saved_.edits ||
                     spec.overrides != saved_.spec.overrides || spec.encounter != saved_.spec.encounter));
}

void UiState::guard(const std::function<void()>& action) {
  if (!has_unsaved_work() || !playlist.empty()) return attempt(action);
  postponed_ = action;
  sheet = Sheet::question;
}

void UiState::answer(bool saves) {
  if (saves) return save_scene();
  sheet = Sheet::none;
  if (postponed_) attempt(std::exchange(postponed_, {}));
}

void UiState::save_scene() {
  if (!file.empty()) return save_scene_as(file);
  sheet = Sheet::save_as;
}

void UiState::save_scene_as(const std::filesystem::path& path) {
  attempt([&] {
    if (status.is_series) throw Error("a series is no scene, but its film can be rendered");
    library.save(path, document());
    file = path;
    saved_ = draft();
    is_recovered_ = false;
    library.drop_unsaved();
    remember_file(settings, file);
    announce_saved(file);
    answer(false);
  });
}

void UiState::keep_copy() {
  attempt([&] { has_unsaved_work() && !status.is_series ? library.keep_unsaved(document()) : library.drop_unsaved(); });
}

void UiState::note_edits() {
  if (sheet != Sheet::question && sheet != Sheet::save_as) postponed_ = {};
  follow_cues();
  if (status.changing) return;
  Draft& present = history.present();
  // The run changes its spec too, as it meets events or goes back.
  const bool has_submitted = std::exchange(has_submitted_, false);
  present.spec.device = spec.device;
  if (staging == present.staging && status.edits == present.edits && !(has_submitted && spec != present.spec)) {
    present.spec = spec;
    return;
  }
  history.add(draft());
  keep_copy();
}

void UiState::restore(const Draft& earlier) {
  staging = earlier.staging;
  RunSpec wanted = earlier.spec;
  wanted.device = spec.device;
  const bool starts_again = needs_new_bodies(wanted, spec);
  if (starts_again) simulation.submit(wanted);
  if (starts_again || earlier.edits != status.edits) simulation.set_edits(earlier.edits);
  if (!starts_again) simulation.submit(wanted);
  spec = wanted;
  status.edits = earlier.edits;
  status.changing = true;
  keep_copy();
}

void UiState::undo() {
  note_edits();
  if (history.can_undo()) restore(history.undo());
}

void UiState::redo() {
  if (history.can_redo()) restore(history.redo());
}

}  // namespace virial::app
