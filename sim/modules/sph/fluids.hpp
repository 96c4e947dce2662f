#pragma once

#include "sim/modules/sph/fluids.inl"
#include "sim/modules/sph/gas_columns.hpp"

namespace virial {

/// The gas of a store in an order and a tree of its own, which fluids.inl describes. It holds the gas's state from
/// load() to unload(), and the store's stays as it was committed. Nothing here makes the host wait but read_clock().
class Fluids {
 public:
  /// With `has_matter`, an EquationOfState gives the pressures.
  Fluids(Store& store, bool has_matter);

  /// For a step of `dt`, or for a pass between steps if that is zero.
  void load(const FieldRequest& start, double dt);
  /// Opens the store's table.
  void unload();
  /// The rows have been drifted to the tick `from`, and will next be to `until`.
  void plan_between(unsigned from, unsigned until);
  void keep_pace_with_gravity() { plan_.keeps_pace = 1; }
  /// Within a step; the paths must be renewed afterwards.
  void sort_anew();
  void renew_paths(const unsigned* rungs);
  void guess_smoothings();
  /// To paths that all begin at this tick.
  void fit_tree(unsigned now);

  /// Moves the clock on, and lists the fluids that are due.
  void list_due();
  void find_densities(Profile* profile);
  void find_forces(Profile* profile);
  kernels::GasClock read_clock() { return context_.download(clock_.data()); }

  /// For FLUID_PARAMETERS.
  [[nodiscard]] auto arguments() const {
    return std::tuple(plan_, tree_, clock_.data(), parts_.data(), store_.spare(kGas), rows_.data(), steps_.data(),
                      groups_.data(), boxes_.data(), tasks_.data(), store_[kPositionAndMass], store_[kVelocity],
                      store_[kSoftening], matter_.data());
  }
  /// For GRAVITY_PARAMETERS.
  template <class Rung>
  [[nodiscard]] auto gravity(Rung* rungs) const {
    return std::tuple(store_[kFloat32Field], reinterpret_cast<double*>(store_[kFloat64Field]), rungs);
  }
  [[nodiscard]] unsigned size() const { return tree_.count; }
  /// For a kernel whose items share the places of due_fluid_at().
  [[nodiscard]] Items sharers() const;

 private:
  /// Into the memory of the paths, from the entry `start` on.
  kernels::Gas* order_by_slots(unsigned start, bool with_steps);
  void sort(const kernels::Gas* table, unsigned start);
  /// `pass` says which of the clock's tickets it draws.
  void run_tasks(const auto& kernel, unsigned pass);

  Store& store_;
  Context& context_;
  kernels::GasPlan plan_{};
  kernels::GasTree tree_{};
  std::vector<unsigned> first_cells_;  // and after the last tree level their number
  Array<kernels::GasClock> clock_;
  Array<kernels::Quad> parts_;  // while the gas is sorted, the keys and the slots' values
  Array<unsigned> rows_;
  Array<unsigned> steps_;
  Array<unsigned> tasks_;
  Array<kernels::Mailbox> mailboxes_;
  Array<kernels::ClusterRuns> clusters_;
  Array<kernels::GroupSteps> groups_;
  Array<kernels::Family> boxes_;
  Array<kernels::Matter> matter_;
};

}  // namespace virial
