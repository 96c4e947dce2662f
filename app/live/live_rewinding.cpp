// How a LiveRun keeps checkpoints and returns to them: to rewind, to seek, to undo, and after a device has failed.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "app/live/live_run.hpp"
#include "app/view/camera_path.hpp"
#include "sim/devices.hpp"

namespace virial::app {

void LiveRun::update_marks() { marks_ = std::make_shared<std::vector<TimelineMark>>(timeline_.marks()); }

void LiveRun::set_edits(std::vector<Event> edits) {
  const auto [old, changed] = std::ranges::mismatch(edits_, edits);
  const auto kept = static_cast<std::size_t>(old - edits_.begin());
  const std::uint64_t step = changed != edits.end() ? changed->step : ~0ULL;
  edits_ = std::move(edits);
  if (live_.edits_done > kept || run_.steps() > step) {
    const auto last = std::find_if(marks_->rbegin(), marks_->rend(), [&](const TimelineMark& mark) {
      const Checkpoint& state = timeline_.find(mark.id)->state;
      return mark.edits_done <= kept && state.run.steps - state.progress.first_step <= step;
    });
    last != marks_->rend() ? return_to(*timeline_.find(last->id), std::nullopt) : start_over_with_edits();
  }
  go_on();
  apply_due_edits();
}

bool LiveRun::has_reached(double seconds) const {
  const Progress& now = run_.progress();
  return series_ || now.seconds + 0.5 / (kFramesPerSecond * now.steps_per_frame) >= seconds;
}

void LiveRun::approach(double seconds) {
  if (series_) return show_series(seconds);
  const double now = run_.progress().seconds;
  const double limit = seconds + 0.5 / (kFramesPerSecond * run_.progress().steps_per_frame);
  const auto last =
      std::find_if(marks_->rbegin(), marks_->rend(), [&](const TimelineMark& mark) { return mark.seconds <= limit; });
  if (last != marks_->rend() && (now > limit || last->seconds > now)) return rewind(last->id);
  if (now > limit) start_over_with_edits();
}

void LiveRun::go_on() {
  if (!rewound_to_) return;
  timeline_.drop_after(*rewound_to_);
  rewound_to_.reset();
  update_marks();
  const std::lock_guard lock(journal_mutex_);
  journal_->resize(rewound_journal_size_.value_or(0));
  rewound_journal_size_.reset();
}

void LiveRun::keep_checkpoint(std::uint64_t spared) {
  checkpointed_ = true;
  if (last_mark_is_now_ || series_) return;
  if (timeline_.make_room(run_.simulation().constants().get(), spared)) {
    Timeline::Entry entry{run_.checkpoint(), live_, journal_};
    entry.live.survey.reset();
    entry.live.web.reset();
    if (comparison_run_) entry.comparison_run = comparison_run_->run().checkpoint();
    const std::lock_guard lock(journal_mutex_);
    entry.journal_size = journal_->size();
    timeline_.add(std::move(entry));
    last_mark_is_now_ = true;
  }
  update_marks();
}

void LiveRun::rewind(std::uint64_t mark) {
  if (timeline_.find(mark) == nullptr) return;
  if (!rewound_to_) keep_checkpoint(mark);  // so that the present can be scrubbed back to
  return_to(*timeline_.find(mark), std::nullopt);
}

void LiveRun::return_to(const Timeline::Entry& entry, const std::optional<Device>& elsewhere) {
  run_.restore(entry.state, elsewhere);
  if (entry.comparison_run && comparison_run_) comparison_run_->restore(*entry.comparison_run, elsewhere);
  const LiveState present = std::exchange(live_, entry.live);
  live_.spec.device = present.spec.device;
  live_.spec.threads = present.spec.threads;
  live_.survey = present.survey;
  observer_ = {};
  rewound_to_ = entry.mark.id;
  measured_ = false;
  checkpointed_ = last_mark_is_now_ = true;
  open_journal(entry.journal, entry.journal_size);
}

void LiveRun::go_on_with(const Device& device) {
  std::optional<Checkpoint> present;
  std::optional<Checkpoint> comparison_run;
  try {
    if (comparison_run_) comparison_run = comparison_run_->run().checkpoint();
    present = run_.checkpoint();
  } catch (const DeviceFailure&) {
    // The device is lost, and the present with it.
  }
  const Timeline::Entry* last = marks_->empty() ? nullptr : timeline_.find(rewound_to_.value_or(marks_->back().id));
  if (present) {
    run_.restore(*present, device);
    if (comparison_run && comparison_run_) comparison_run_->restore(*comparison_run, device);
  } else if (last != nullptr) {
    return_to(*last, device);
  } else {
    RunSpec spec = live_.spec;
    spec.device = device.id;
    replace_run(load(spec));
  }
  live_.spec.device = device.id;
  measured_ = false;
  follow_bodies(false);
}

std::string LiveRun::recover(const DeviceFailure& failure) {
  const std::string failed = run_.simulation().device().id;
  failed_devices_.push_back(failed);
  std::string others;
  for (Device device : by_preference(list_devices())) {
    device.drawing = live_.spec.drawing;
    if (std::ranges::count(failed_devices_, device.id) > 0) continue;
    try {
      go_on_with(device);
      return fmt::format("{} failed: {}. The run goes on from time {:g} on {}.", failed, failure.what(),
                         run_.simulation().time(), device.id);
    } catch (const Error& second) {
      others += fmt::format(" {}: {}.", device.id, second.what());
    }
  }
  throw Error(fmt::format("{} failed: {}. No other device can take the run.{}", failed, failure.what(), others));
}

}  // namespace virial::app
