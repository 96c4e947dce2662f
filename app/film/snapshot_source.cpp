#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/film/film_source.hpp"
#include "app/start/series.hpp"
#include "app/view/camera_path.hpp"
#include "common/errors.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/periodic.hpp"
#include "sim/io/formats.hpp"
#include "sim/modules/sph/gas_columns.hpp"

namespace virial::app {
namespace {

/// Holds two snapshots at a time.
class SnapshotSource final : public FilmSource {
 public:
  SnapshotSource(std::vector<std::filesystem::path> files, RunSpec spec, double seconds)
      : files_(std::move(files)), seconds_(seconds) {
    spec.source = files_.front().string();
    Scene first = load_scene(spec);
    info_ = std::move(first.info);
    if (!spec.scene) info_.description.title.clear();
    info_.inputs = files_;
    later_ = std::move(first.bodies);
    scales_ = fit_scales(later_, info_);

    const BodyFile last = read(files_.back());
    framing_ = {{0, frame_bodies(later_, look())}, {seconds, frame_bodies(last.bodies, look())}};
    clock_ = {later_, last, files_.size(), info_};
    info_.physics.dt = clock_.duration / (seconds * kFramesPerSecond);
    info_.description.steps_per_frame = 1;
  }

  void show(double seconds, SceneView& view, const std::stop_token& stop) override {
    const double done = std::clamp(seconds / seconds_, 0.0, 1.0);
    while (next_file_ < files_.size() && (!interpolation_ || share_of_series(later_) < done)) {
      throw_if_stopped(stop);
      read_next();
    }
    if (!interpolation_) throw Error("the snapshots are all of one time");
    const double start = share_of_series(earlier_);
    const double share = std::clamp((done - start) / (share_of_series(later_) - start), 0.0, 1.0);

    if (view.appearance() != appearance_) view.set_bodies(appearance_, {}, true);
    float* vertices = view.buffers()->lend();
    const std::size_t count = earlier_.size();
    parallel_for(count, kLightWork, [&, &interpolation = *interpolation_](std::size_t i) {
      auto [position, velocity] = interpolation.at(i, share);
      if (clock_.box > 0) position = wrapped(position, clock_.box);
      for (int axis = 0; axis < 3; ++axis) {
        vertices[3 * i + axis] = static_cast<float>(frame_.to_local(position)[axis]);
        vertices[3 * (count + i) + axis] = static_cast<float>((velocity - frame_.velocity)[axis] / scales_.speed);
      }
    });
    Instant instant{.time = clock_.time_at(done), .seconds = seconds, .frame = frame_, .footprints = {{seconds}}};
    if (appearance_->has_live_gas()) write_traits(vertices + view.buffers()->first_trait(), instant.time);
    for (const Marker& marker : appearance_->markers) {
      const auto [position, velocity] = interpolation_->at(marker.body, share);
      instant.markers.push_back({position, velocity});
      instant.footprints[0].positions.push_back(position);
    }
    instant.gravity = info_.physics.gravity.constant;
    instant.followed = quarry_.find(info_.description.follow, followed_among_,
                                    [&, &interpolation = *interpolation_](std::span<const std::uint32_t> some) {
                                      std::vector<Motion> motion;
                                      for (const std::uint32_t body : some) {
                                        const auto [position, velocity] = interpolation.at(body, share);
                                        motion.push_back({position, velocity});
                                      }
                                      return motion;
                                    });
    seconds_shown_ = seconds;
    if (instant.markers.size() > kFewBodies) instant.footprints.clear();
    view.arrive(std::move(instant));
  }

  void save(const std::filesystem::path& path) override {
    write_snapshot(path, later_, {.physics = info_.physics, .frame = frame_, .units = info_.units});
  }

  [[nodiscard]] const SceneInfo& info() const override { return info_; }
  [[nodiscard]] const Look& look() const override {
    const std::vector<Cue>& cues = info_.description.cues;
    const auto next = std::ranges::upper_bound(cues, seconds_shown_, {}, &Cue::seconds);
    return next == cues.begin() ? info_.description.look : std::prev(next)->look;
  }
  [[nodiscard]] std::string device() const override { return "cpu"; }
  [[nodiscard]] std::optional<double> end() const override {
    return std::min(seconds_, info_.description.film.seconds.value_or(seconds_));
  }
  [[nodiscard]] Pose framing(double seconds) const override { return pose_on_path(framing_, seconds); }

 private:
  [[nodiscard]] double share_of_series(const Bodies& bodies) const { return clock_.share_at(bodies.time); }

  [[nodiscard]] BodyFile read(const std::filesystem::path& file) const {
    return read_body_file(file, info_.description.converts() ? Numbers::in_units : Numbers::as_they_stand);
  }

  /// A star is born at its own time, between two snapshots.
  void write_traits(float* traits, double time) const {
    const ColumnDescription* measure = appearance_->measure_for(colour.value_or(look().colour));
    const HostColumn* values = measure != nullptr ? find_column(earlier_.columns, measure->dataset) : nullptr;
    parallel_for(earlier_.size(), kLightWork, [&](std::size_t i) {
      const GasState& gas = earlier_.gas[i];
      const double birth = interpolation_ ? interpolation_->birth_of(i) : kNoBirth;
      const bool is_star = gas.is_new_star() || (birth != kNoBirth && (time - birth) * clock_.duration >= 0);
      traits[2 * i] = is_star ? -1 : static_cast<float>(gas.smoothing / frame_.length);
      traits[2 * i + 1] = static_cast<float>(is_star ? std::abs(time - birth) / scales_.megayear_at(time)
                                             : measure != nullptr
                                                 ? (values != nullptr ? values->number(i) / shown_unit_of(*measure) : 0)
                                                 : gas.energy / scales_.speed / scales_.speed);
    });
  }

  void read_next() {
    const std::filesystem::path& file = files_[next_file_];
    Bodies bodies = read(file).bodies;
    if (!clock_.is_timed) bodies.time = static_cast<double>(next_file_);
    ++next_file_;
    if (bodies.time == later_.time) return;  // such as a virtual file beside its parts
    if (share_of_series(bodies) < share_of_series(later_) || share_of_series(bodies) > 1) {
      throw Error(fmt::format("{}: its time {:g} is out of order; the names must sort as the times do", file.string(),
                              bodies.time));
    }
    const bool same_bodies = appearance_ && later_.id == earlier_.id && later_.type == earlier_.type;
    earlier_ = std::exchange(later_, std::move(bodies));
    interpolation_.emplace(earlier_, later_, clock_.is_curved ? later_.time - earlier_.time : 0, clock_.box);
    frame_ = fit_frame(earlier_);
    if (!same_bodies && !info_.description.follow.empty()) followed_among_ = std::make_shared<Bodies>(earlier_);
    const bool live_gas =
        std::ranges::any_of(earlier_.gas, [](const GasState& gas) { return gas.smoothing > 0 || gas.is_new_star(); });
    if (!same_bodies || live_gas != appearance_->has_live_gas())
      appearance_ = std::make_shared<Appearance>(earlier_, scales_, live_gas);
  }

  std::vector<std::filesystem::path> files_;
  double seconds_;
  SceneInfo info_;
  Scales scales_;
  std::vector<Keyframe> framing_;
  SeriesClock clock_;

  std::size_t next_file_ = 1;
  Bodies earlier_;
  Bodies later_;
  std::optional<Interpolation> interpolation_;
  ReferenceFrame frame_;
  double seconds_shown_ = 0;
  Quarry quarry_;
  std::shared_ptr<const Bodies> followed_among_;
  std::shared_ptr<const Appearance> appearance_;
};

}  // namespace

std::unique_ptr<FilmSource> make_snapshot_source(const std::vector<std::string>& sources, const RunSpec& spec,
                                                 double seconds) {
  if (spec.bodies) throw UsageError("--bodies does not apply to a series of snapshots");
  return std::make_unique<SnapshotSource>(list_snapshots(sources), spec, seconds);
}

}  // namespace virial::app
