#include "app/live/series_player.hpp"

#include <algorithm>

#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/periodic.hpp"
#include "sim/io/formats.hpp"

namespace virial::app {

Start SeriesPlayer::prepare(RunSpec spec) {
  if (spec.bodies) throw Error("a series keeps the bodies that it has");
  const std::filesystem::path folder = spec.source;
  spec.source = files_.front().string();
  Start start = prepare_run(spec);
  SceneInfo& info = start.scene.info;
  Bodies& first = start.scene.bodies;
  numbers_ = info.description.converts() ? Numbers::in_units : Numbers::as_they_stand;
  const BodyFile last = read_body_file(files_.back(), numbers_);
  clock_ = {first, last, files_.size(), info};
  info.first_time = clock_.first_time;
  times_ = {{0, clock_.time_at(0)}, {files_.size() - 1, clock_.time_at(1)}};

  Physics& physics = info.physics;
  physics = {physics.gravity, clock_.duration / (kSeriesSeconds * kFramesPerSecond)};
  physics.gravity.method.own_softening = false;
  if (std::ranges::none_of(last.bodies.gas, [](const GasState& gas) { return gas.smoothing > 0; }))
    physics.gravity.method.gas = GasModel::off;
  Description& scene = info.description;
  scene.title = (folder.has_filename() ? folder : folder.parent_path()).filename().string();
  scene.steps_per_frame = 1;
  scene.events.clear();
  scene.film = {.seconds = kSeriesSeconds};
  info.obstacle.clear();
  start.scene.saved.reset();
  return start;
}

Bodies SeriesPlayer::read(std::size_t file) {
  Bodies bodies = read_body_file(files_[file], numbers_).bodies;
  if (!clock_.is_timed) bodies.time = static_cast<double>(file);
  times_[file] = bodies.time;
  return bodies;
}

double SeriesPlayer::share_of(std::size_t file) {
  return clock_.share_at(times_.contains(file) ? times_[file]
                         : clock_.is_timed     ? read(file).time
                                               : static_cast<double>(file));
}

void SeriesPlayer::load_pair(std::size_t first) {
  Bodies later = read(first + 1);
  Bodies earlier = interpolation_ && first == first_ + 1 ? std::move(later_) : read(first);
  earlier_ = std::move(earlier);
  later_ = std::move(later);
  first_ = first;
  interpolation_.emplace(earlier_, later_, clock_.is_curved ? later_.time - earlier_.time : 0, clock_.box);
}

double SeriesPlayer::next_moment(const Run& run) const {
  return std::clamp(
      run.progress().seconds + std::copysign(1 / kFramesPerSecond, run.simulation().physics().dt * clock_.duration),
      0.0, kSeriesSeconds);
}

void SeriesPlayer::show(Run& run, double seconds) {
  seconds = std::clamp(seconds, 0.0, kSeriesSeconds);
  const double done = seconds / kSeriesSeconds;
  // Only a file's bodies tell its time, so the next pair is tried before a bisection.
  std::size_t low = done >= share_of(first_) ? first_ : 0;
  std::size_t high = files_.size() - 1;
  for (int tried = 0; high - low > 1; ++tried) {
    const std::size_t middle = tried < 2 ? low + 1 : (low + high) / 2;
    (share_of(middle) <= done ? low : high) = middle;
  }
  const bool is_new = !interpolation_ || low != first_;
  if (is_new) load_pair(low);
  Checkpoint& state = state_ ? *state_ : state_.emplace(run.checkpoint());
  if (is_new) {
    if (earlier_.id != state.constants->id || earlier_.type != state.constants->type)
      state.constants = std::make_shared<Bodies>(constants_of(earlier_));
    state.bodies.gas = earlier_.gas;
    for (HostColumn& column : state.bodies.columns)
      column = as_declared(column.about, earlier_.columns, earlier_.size());
    state.bodies.position.resize(earlier_.size());
    state.bodies.velocity.resize(earlier_.size());
  }
  const double gap = share_of(high) - share_of(low);
  const double share = gap > 0 ? std::clamp((done - share_of(low)) / gap, 0.0, 1.0) : 0;
  parallel_for(earlier_.size(), kLightWork, [&, &interpolation = interpolation_](std::size_t i) {
    if (interpolation) std::tie(state.bodies.position[i], state.bodies.velocity[i]) = interpolation->at(i, share);
    if (clock_.box > 0) state.bodies.position[i] = wrapped(state.bodies.position[i], clock_.box);
  });
  state.bodies.time = clock_.time_at(done);
  state.run.physics = run.simulation().physics();
  state.run.steps = state.progress.first_step + std::llround(seconds * kFramesPerSecond);
  state.progress.seconds = seconds;
  run.restore(state);
}

}  // namespace virial::app
