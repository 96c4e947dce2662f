#pragma once

#include "sim/core/diagnostics.hpp"
#include "sim/core/field.hpp"
#include "sim/forces/term.hpp"
#include "sim/integrate/planets/merging.hpp"
#include "sim/integrate/stepper.hpp"
#include "sim/state/transfer.hpp"

namespace virial {

/// Bodies on one device, and the force terms that move them.
///
/// A step is a transaction. It opens with open_step(), kick_drift() or set_state(), which leave the committed state
/// untouched, and ends with commit() or roll_back(). Every result is a function of the state and the arguments alone,
/// bit for bit. Where the bodies are a share, evaluating, committing and sums are collective.
class Engine {
 public:
  /// The method's solver must not be `automatic`. With own softenings each body must have its entry. With them or with
  /// gas, which is yet to be written, none can be added, and no later method may differ in having them.
  Engine(std::unique_ptr<Context> context, const Bodies& bodies, const ForceMethod& method,
         std::vector<MakeTerm> makers = all_terms());

  /// For bodies that a kernel is yet to write, with one softening and no gas.
  Engine(std::unique_ptr<Context> context, unsigned count, const ForceMethod& method,
         std::vector<MakeTerm> makers = all_terms(), const Share& share = {});

  /// If one of these throws, nothing has changed but the field, which must be evaluated anew in any case.
  void use(const ForceMethod& method);
  void add(const Bodies& newcomers, const ForceMethod& method);
  /// As Store::keep.
  void keep(const unsigned* flags);

  /// As ForceTerm::settle, in a transaction of its own.
  void settle(const FieldRequest& request);
  /// The sum of all terms.
  void evaluate(const FieldRequest& request);
  /// The same for the accelerations and the potentials of all bodies, in one pass where a term can.
  void evaluate_both(const FieldRequest& request);

  /// Before a step, which then owes nothing to earlier trees. Now and then it puts the rows in the tree's order.
  void sort_rows();
  /// Does that at once, with a tree of its own, so that the rows' order follows from the state.
  void sort_rows_now(const FieldRequest& request);
  /// For a kernel that writes every row of `after`, and raises `failed` if one is not finite.
  struct OpenStep {
    std::tuple<kernels::Body*, kernels::Vector*> before;
    std::tuple<kernels::Body*, kernels::Vector*> after;
    unsigned* failed;
  };
  OpenStep open_step();
  /// After a later kernel of the open step has moved bodies.
  void note_moves() { tree_.outdate(); }
  /// v += kick * a, then x += drift * v, in one pass over memory.
  void kick_drift(double kick, double drift);
  /// v += dt * a, within an open step.
  void kick(double dt);
  /// Brings the bodies of an open step back into the box, if there is one.
  void wrap(const Gravity& gravity);
  /// Within an open step, unless the factor is 1. Returns the kinetic energy, whose last digits depend on the rows'
  /// order.
  double scale_velocities(double factor);
  /// Opens a step that was computed elsewhere. The caller checks that it is finite.
  void set_state(const Bodies& bodies);
  /// Waits for the step and keeps it, unless it left a position or velocity that is not finite: then returns false.
  [[nodiscard]] bool commit();
  void roll_back();

  /// Evaluates each term's potential.
  Diagnostics diagnostics(FieldRequest request);
  /// The same without the potential energy, and at no such cost.
  Diagnostics sum_motion() { return sum_bodies(0); }
  /// Needs the accelerations evaluated, and then the potential.
  Field read_field();
  /// Of a few bodies, chosen by their places. Accelerations must have been evaluated if they are asked for.
  std::vector<Motion> read_motion(std::span<const std::uint32_t> bodies, bool accelerations);

  /// Of bodies whose acceleration was computed, since this was last called.
  std::uint64_t take_evaluations() { return std::exchange(evaluations_, 0); }

  Context& context() { return *context_; }
  Store& store() { return store_; }
  Transfer& transfer() { return transfer_; }
  ContactFinder& contacts() { return contacts_; }
  /// Kept here, as it must go before the context does, and when bodies come or go.
  std::unique_ptr<Stepper>& stepper() { return stepper_; }

 private:
  const std::vector<std::unique_ptr<ForceTerm>>& terms();
  void drop_terms();
  Diagnostics sum_bodies(double unit);
  std::vector<Motion> read_own_motion(std::span<const std::uint32_t> bodies, bool accelerations);

  std::unique_ptr<Context> context_;
  Store store_;
  Transfer transfer_;
  Tree tree_;
  ContactFinder contacts_{store_};
  Array<unsigned> failed_;
  Array<double> totals_;
  std::vector<MakeTerm> makers_;
  ForceMethod method_;
  std::vector<std::unique_ptr<ForceTerm>> terms_;  // made when they are needed
  std::unique_ptr<Stepper> stepper_;
  std::uint64_t evaluations_ = 0;
  double acceleration_unit_ = 0;
  double potential_unit_ = 0;
  int steps_to_sorting_ = 0;
  bool flag_is_stale_ = true;  // failed_ is cleared when it is next needed
};

}  // namespace virial
