#pragma once

#include "sim/engine/engine.hpp"
#include "sim/integrate/rungs.inl"

namespace virial {

/// Takes the few bodies on the deepest rungs through one step of a shallower rung, at a cost that does not depend on
/// the others. The Hamiltonian is split as in Gadget-4 (Springel et al. 2021): their mutual forces are summed directly,
/// at their own block steps, and all other forces kick them at the ends.
class Subsystem {
 public:
  /// What block steps keep for each row.
  struct Rows {
    unsigned* rungs;
    float* demands2;
    unsigned* active;
    const unsigned* heavy;
    unsigned* failed;
  };

  explicit Subsystem(Engine& engine);

  [[nodiscard]] static unsigned most_members(const Store& store);

  /// After a kick, for the `count` bodies that are below the rung `outer`. Returns the rung that the others' forces on
  /// them need. Unless that is deeper than `outer`, it has taken their steps, and close() must follow.
  unsigned advance(const Rows& rows, const kernels::RungRule& rule, const FieldRequest& now, double dt, unsigned outer,
                   unsigned count);
  /// After all bodies have been drifted to the end of that step.
  void close(const Rows& rows, const kernels::RungRule& rule, const FieldRequest& now, unsigned outer);

  [[nodiscard]] bool was_too_deep() const { return was_too_deep_; }

 private:
  /// For SUBSYSTEM_PARAMETERS.
  [[nodiscard]] auto arguments() const;
  void find_outer_field(const kernels::RungRule& rule, FieldRequest now, unsigned outer);
  void take_substeps(const kernels::RungRule& rule, const FieldRequest& now, double dt, unsigned span);

  Engine& engine_;
  Context& context_;
  Store& store_;
  unsigned count_ = 0;
  bool was_too_deep_ = false;
  Array<unsigned> flags_;  // for each row
  Array<kernels::SubsystemClock> clock_;
  Array<std::uint64_t> words_;
  Array<kernels::Body> bodies_;
  Array<kernels::Vector> velocities_;
  Array<double> softenings_;
  Array<unsigned> rungs_;
  Array<float> demands2_;
  Array<unsigned> heavy_;
  Array<kernels::Quad> points_;
  Array<unsigned> due_;
  Array<kernels::Quad> field_;
};

}  // namespace virial
