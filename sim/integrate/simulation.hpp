#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "sim/core/checkpoint.hpp"
#include "sim/core/device.hpp"
#include "sim/core/diagnostics.hpp"
#include "sim/core/field.hpp"
#include "sim/engine/stepper.hpp"

namespace virial {

class Context;
class Engine;
class Module;
class Store;

/// Bodies evolving on one device, under the modules that their physics uses. After any exception it holds the state of
/// its last whole step.
///
/// Given a domain, it is one rank's part of the run. Bodies then change ranks at every step, all calls that compute are
/// collective, and none can be added, replaced or restored.
class Simulation {
 public:
  /// `threads` limits the CPU; 0 is all. With `saved`, it goes on exactly where that run stopped.
  Simulation(const Bodies& bodies, const Physics& physics, const Device& device, int threads = 0,
             const std::optional<SavedRun>& saved = {});
  Simulation(Simulation&&) noexcept;
  Simulation& operator=(Simulation&&) noexcept;
  ~Simulation();

  /// If one of these throws, nothing has changed.
  void set_physics(const Physics& physics);
  void move_to(const Device& device, int threads = 0);
  /// Modules besides the standard ones. Snapshots and checkpoints hold their columns alone.
  void attach(std::shared_ptr<const Module> module);
  void detach_all();
  /// The newcomers count as one more component.
  void add(const Bodies& newcomers);
  void replace(Bodies all);
  /// From there it takes exactly the steps that it took before.
  /// With `elsewhere` it moves to that device, and asks nothing of the old one.
  void restore(const Checkpoint& checkpoint, const std::optional<Device>& elsewhere = {});

  /// Frees the device for another run, and holds the state on the host until it is next needed.
  void leave_device();

  /// The device's own, until the run moves or leaves it.
  Context& context();
  Store& store();

  void step(const std::stop_token& stop = {}, Profile* profile = nullptr, const SubstepWatcher& watcher = {});
  /// One step, shortened if that ends it exactly at `end`, which must lie in the step's direction.
  void step_toward(double end, const std::stop_token& stop = {});

  /// Why the steps so far may not be right; empty if nothing is known against them.
  std::vector<std::string> warnings();

  /// Costs a pass of the solver.
  Diagnostics diagnostics(const std::stop_token& stop = {});
  Field field();
  Bodies bodies();
  Checkpoint checkpoint();
  std::vector<Motion> motion_of(std::span<const std::uint32_t> bodies);
  /// With the force terms' accelerations alone. May cost a pass of the solver, which the next step then saves.
  std::vector<Motion> accelerated_motion_of(std::span<const std::uint32_t> bodies, const std::stop_token& stop);
  [[nodiscard]] SavedRun saved() const {
    return {physics_, frame_, time_remainder_, steps_, {}, {}, decomposition_.splitters, id_};
  }

  /// Each writes x, y, z for every body, relative to frame(), to memory that the device can address.
  void write_vertices(float* vertices);
  void write_velocities(float* vectors, double unit);

  [[nodiscard]] std::size_t size() const { return constants_->whole_size(); }
  /// Of those, the ones that this rank holds now.
  std::size_t own_size();
  [[nodiscard]] const Ranks& ranks() const { return constants_->ranks(); }
  /// The bodies without their positions and velocities, and with their other state as it came. A domain is the one that
  /// it began with.
  [[nodiscard]] const std::shared_ptr<const Bodies>& constants() const { return constants_; }
  /// The same, but the domain that it has now, in the order of bodies() and of the vertices.
  std::shared_ptr<const Bodies> present_constants();
  /// The constants without the mass of weightless parts.
  [[nodiscard]] const Bodies& sources() const { return *sources_; }
  [[nodiscard]] double time() const { return time_; }
  /// Counts on from a saved run.
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// Of bodies whose acceleration was computed, summed over the steps that this object has taken.
  [[nodiscard]] std::uint64_t force_evaluations() const { return force_evaluations_; }
  /// The bodies that others have taken up in those steps.
  [[nodiscard]] std::size_t merged() const { return merged_; }
  [[nodiscard]] const Physics& physics() const { return physics_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const ReferenceFrame& frame() const { return frame_; }
  /// The method in use, whose solver is never `automatic`.
  [[nodiscard]] ForceMethod method() const;
  [[nodiscard]] std::size_t bytes_in_use() const;

 private:
  using Modules = std::vector<std::shared_ptr<const Module>>;

  /// What is on the device, but for the bodies.
  struct Setup {
    const Physics& physics;
    const Modules& modules;
    const Device& device;
    int threads;
    const ReferenceFrame& frame;
  };

  Engine& engine();
  [[nodiscard]] Modules used() const;
  void check_for(const Physics& physics, const Device& device, std::size_t massive) const;
  Bodies read_state();
  Bodies sources_bodies();
  /// Takes other bodies, or the same under other physics or modules.
  void adopt(const Bodies& all, const Setup& setup);
  /// `state` must have their masses and softenings.
  void rebuild(const Bodies& state, std::shared_ptr<const Bodies> sources, const Setup& setup);
  void use(const Modules& modules);
  void settle();
  void share_out(const std::optional<SavedRun>& saved);
  void keep_warning();

  void advance(double dt, const std::stop_token& stop, Profile* profile, const SubstepWatcher& watcher);
  void prepare_stepping();
  Diagnostics sums_before_step();
  void remove(const Removal& removal, const std::optional<Diagnostics>& before_step);
  [[nodiscard]] FieldRequest request(Quantity quantity, const std::stop_token& stop);
  /// For the accelerations when a step has gone on for `elapsed`.
  [[nodiscard]] FieldRequest request_after(double elapsed, const std::stop_token& stop, Profile* profile);

  Modules modules_;
  std::shared_ptr<const Bodies> constants_;
  std::shared_ptr<const Bodies> sources_;
  std::size_t massive_;
  Physics physics_;
  Device device_;
  int threads_;
  ReferenceFrame frame_;
  std::unique_ptr<Engine> engine_;
  Bodies parked_;  // the state, while there is no engine
  double time_;
  double time_remainder_ = 0;
  Ledger ledger_;
  std::uint64_t steps_ = 0;
  std::uint64_t id_;
  std::uint64_t force_evaluations_ = 0;
  std::size_t merged_ = 0;
  Warnings warnings_;
  Decomposition decomposition_;
};

}  // namespace virial
