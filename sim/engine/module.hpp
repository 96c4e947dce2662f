#pragma once

#include "sim/engine/engine.hpp"
#include "sim/settings/choices.hpp"

namespace virial {

/// A kind of physics. It holds no state of a run: that is in the columns and settings that it declares. Beyond its
/// declarations, nothing is asked of a module that a run does not use.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  [[nodiscard]] virtual bool is_used(const Physics& physics) const = 0;
  [[nodiscard]] virtual std::vector<const SettingDescription*> settings() const { return {}; }
  /// The conserved ones, which the store then has under their names.
  [[nodiscard]] virtual std::vector<ColumnDescription> columns() const { return {}; }
  /// Of device memory for a body, besides those.
  [[nodiscard]] virtual std::size_t working_bytes(const Bodies& /*bodies*/, const ForceMethod& /*method*/) const {
    return 0;
  }
  /// Whether integrators and sums on the host take it into account.
  [[nodiscard]] virtual bool works_on_host() const { return false; }

  /// Each throws what stands in the way of a run.
  virtual void check(const Physics& /*physics*/) const {}
  virtual void check_bodies(const Bodies& /*bodies*/, const Physics& /*physics*/) const {}
  /// Completes bodies that come into a run.
  virtual void admit(Bodies& /*bodies*/, const Physics& /*physics*/) const {}
  /// Unset if it has no wish. The last module's counts.
  [[nodiscard]] virtual std::optional<ReferenceFrame> frame_for(const Bodies& /*bodies*/,
                                                                const Physics& /*physics*/) const {
    return {};
  }

  /// For state whose layout differs between host and device. The first opens its columns.
  virtual void write_state(Store& /*store*/, const Bodies& /*state*/, const ReferenceFrame& /*frame*/) const {}
  virtual void read_state(Store& /*store*/, const Bodies& /*constants*/, const ReferenceFrame& /*frame*/,
                          Bodies& /*state*/) const {}
  /// Whether it remembers something from step to step, which Updater::settle() finds afresh.
  [[nodiscard]] virtual bool has_memory() const { return false; }
  /// Whether that holds under other physics, and whether bodies bring it along.
  [[nodiscard]] virtual bool memory_holds(const Physics& /*before*/, const Physics& /*after*/) const { return true; }
  [[nodiscard]] virtual bool is_settled(const Bodies& /*bodies*/, const ReferenceFrame& /*frame*/) const {
    return true;
  }

  /// This and the updater may be null.
  [[nodiscard]] virtual std::unique_ptr<ForceTerm> make_term(Store& /*store*/, Tree& /*tree*/,
                                                             const ForceMethod& /*method*/) const {
    return nullptr;
  }
  struct Run {
    Engine& engine;
    const Physics& physics;
    const Bodies& constants;  ///< they outlive the updater
    const Bodies& sources;    ///< the same, with the masses that the store has
  };
  [[nodiscard]] virtual std::unique_ptr<Updater> make_updater(const Run& /*run*/) const { return nullptr; }

  /// Of all bodies, where its updater gives the kicks and no term does.
  virtual void add_accelerations(const Run& /*run*/, const FieldRequest& /*now*/,
                                 std::span<Vec3> /*accelerations*/) const {}
  /// Changes the sums of the modules before it.
  virtual void add_sums(const Run& /*run*/, const FieldRequest& /*now*/, Diagnostics& /*sums*/) const {}
};

using Modules = std::vector<std::shared_ptr<const Module>>;

}  // namespace virial
