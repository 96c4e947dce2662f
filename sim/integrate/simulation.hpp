#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "sim/core/backend.hpp"
#include "sim/core/device.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

/// Bodies evolving on one device. After any exception it holds the state of its last whole step.
class Simulation {
 public:
  /// `threads` limits the CPU back end; 0 is all. With `saved`, it goes on exactly where that run stopped.
  Simulation(const Bodies& bodies, const Physics& physics, const Device& device, int threads = 0,
             const std::optional<SavedRun>& saved = {});

  /// If either throws, nothing has changed.
  void set_physics(const Physics& physics);
  void move_to(const Device& device, int threads = 0);

  void step(const std::stop_token& stop = {}, Profile* profile = nullptr);
  /// One step, shortened if that ends it exactly at `end`, which must lie in the step's direction.
  void step_toward(double end, const std::stop_token& stop = {});

  /// Costs a pass of the solver.
  Diagnostics diagnostics(const std::stop_token& stop = {});
  Field field();
  Bodies bodies();
  [[nodiscard]] SavedRun saved() const { return {physics_, frame_, time_remainder_}; }

  /// Writes x, y, z of each body in frame() to memory that the device can address.
  void write_vertices(float* vertices) { backend_->write_vertices(vertices, frame_); }

  [[nodiscard]] std::size_t size() const { return constants_.size(); }
  [[nodiscard]] const std::vector<std::uint64_t>& ids() const { return constants_.id; }
  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] const Physics& physics() const { return physics_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] const Frame& frame() const { return frame_; }
  /// The method in use, whose solver is never `automatic`.
  [[nodiscard]] ForceMethod method() const;
  [[nodiscard]] std::size_t bytes_in_use() const { return backend_->bytes_in_use(); }

 private:
  void advance(double dt, const std::stop_token& stop, Profile* profile);
  void compose_leapfrogs(std::span<const double> shares, double dt, const std::stop_token& stop, Profile* profile);
  bool extrapolate(double dt, const std::stop_token& stop);
  void evaluate(Quantity quantity, const Frame& frame, const std::stop_token& stop, Profile* profile = nullptr);
  void update_accelerations(const std::stop_token& stop);

  Bodies constants_;  // ids, types and masses; the back end has the rest
  Physics physics_;
  Device device_;
  Frame frame_;
  std::unique_ptr<Backend> backend_;
  double time_;
  double time_remainder_ = 0;  // what rounding took from time_
  std::uint64_t steps_ = 0;
  bool accelerations_current_ = false;
};

}  // namespace virial
