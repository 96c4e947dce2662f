#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "sim/integrate/simulation.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// The window shows this many frames in a second of film, each `steps_per_frame` steps on.
inline constexpr double kFramesPerSecond = 60;

/// How far a scene's events have brought a run.
struct Progress {
  std::size_t next_event = 0;
  int steps_per_frame = 1;
  double seconds = 0;  ///< of film
  std::shared_ptr<const Look> look;
};

/// A simulation that follows its scene's events. The same events at the same steps give the same bits, whether they
/// come from the scene or from a user.
class Run {
 public:
  struct Moment {
    std::shared_ptr<const SceneInfo> info;
    std::uint64_t first_step = 0;
    std::size_t first_count = 0;
    Progress progress;
    Checkpoint state;
  };

  Run(const Scene& scene, const Device& device, int threads = 0);

  /// The scene's next event, if its step has come.
  [[nodiscard]] const Event* due_event() const;
  /// Strikes it off first, so that one that fails is not tried for ever.
  void apply_due_event();
  void apply_due_events();
  void apply(const Event& event);

  /// Applies what is due, then steps; with `end`, as Simulation::step_toward does.
  void step(const std::stop_token& stop = {}, std::optional<double> end = {});

  Moment moment() { return {info_, first_step_, first_count_, progress_, simulation_.checkpoint()}; }
  void restore(const Moment& moment, const std::optional<Device>& elsewhere = {});

  /// In the format that the extension names.
  void save(const std::filesystem::path& path) { save(path, moment()); }
  static void save(const std::filesystem::path& path, Moment moment);

  /// Since the scene's start.
  [[nodiscard]] std::uint64_t steps() const { return simulation_.steps() - first_step_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const std::shared_ptr<const SceneInfo>& info() const { return info_; }
  Simulation& simulation() { return simulation_; }
  [[nodiscard]] const Simulation& simulation() const { return simulation_; }

 private:
  [[nodiscard]] Bodies make_newcomers(const Component& part) const;

  std::shared_ptr<const SceneInfo> info_;
  Simulation simulation_;
  std::uint64_t first_step_;
  std::size_t first_count_;
  Progress progress_;
};

}  // namespace virial
