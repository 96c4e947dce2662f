#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "sim/integrate/simulation.hpp"
#include "sim/scene/clocks.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// A simulation that follows its scene's events. The same events at the same steps give the same bits, whether they
/// come from the scene or from a user.
class Run {
 public:
  Run(const Scene& scene, const Device& device, int threads = 0);

  /// The scene's next event, if its step has come.
  [[nodiscard]] const Event* due_event() const;
  /// An event happens whole or not at all, and one that fails is still due.
  void apply_due_event();
  void skip_due_event() { ++progress_.next_event; }
  void apply_due_events();
  void apply(const Event& event);
  /// As events would.
  void add(const Bodies& newcomers);
  void replace(Bodies all);
  /// Takes up the looks that the scene times in seconds, as far as this.
  void pass_cues(double seconds);
  void set_clock(double seconds) { progress_.seconds = seconds; }

  /// Applies what is due, then steps; with `end`, as Simulation::step_toward does.
  void step(const std::stop_token& stop = {}, std::optional<double> end = {}, const SubstepWatcher& watcher = {});

  Checkpoint checkpoint();
  void restore(const Checkpoint& state, const std::optional<Device>& elsewhere = {});

  /// For another run to start from, with what is left of the scene.
  Given as_source();

  /// In the format that the extension names.
  void save(const std::filesystem::path& path, bool with_elements = false) { save(path, checkpoint(), with_elements); }
  static void save(const std::filesystem::path& path, Checkpoint state, bool with_elements = false);

  /// Since the scene's start.
  [[nodiscard]] std::uint64_t steps() const { return simulation_.steps() - progress_.first_step; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] const std::shared_ptr<const SceneInfo>& info() const { return progress_.info; }
  [[nodiscard]] const Ranks& ranks() const { return simulation_.ranks(); }
  Simulation& simulation() { return simulation_; }
  [[nodiscard]] const Simulation& simulation() const { return simulation_; }

 private:
  [[nodiscard]] bool has_reached(std::optional<double> time) const;
  /// Both happen, or neither.
  void change_under(const Physics& physics, const std::function<void()>& change);
  void admit(Bodies newcomers, const Component& part);
  void change_bodies(const Event& event);
  [[nodiscard]] Bodies read_newcomers(const Component& part, Sampling sampling);
  [[nodiscard]] Bodies make_newcomers(const Component& part);

  Simulation simulation_;
  Progress progress_;
};

}  // namespace virial
