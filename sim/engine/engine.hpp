#pragma once

#include "sim/core/close_pairs.hpp"
#include "sim/core/diagnostics.hpp"
#include "sim/core/field.hpp"
#include "sim/engine/stepper.hpp"
#include "sim/engine/term.hpp"
#include "sim/state/transfer.hpp"

namespace virial {

/// A constant column is only there to go with its bodies from rank to rank.
inline bool is_on_device(const HostColumn& column, const Bodies& bodies) {
  return column.about.lifetime == Lifetime::conserved || bodies.is_domain();
}

/// Bodies on one device, and the force terms that move them.
///
/// A step is a transaction. It opens with open_step(), kick_drift() or set_state(), which leave the committed state
/// untouched, and ends with commit() or roll_back(). Every result is a function of the state and the arguments alone,
/// bit for bit. Where the bodies are a domain, evaluating, committing and sums are collective.
class Engine {
 public:
  /// The method's solver must not be `automatic`. With own softenings each body must have its entry, none can be added,
  /// and no later method may differ in having them. The store gets the `declared` columns, and the bodies' conserved
  /// ones.
  Engine(std::unique_ptr<Context> context, const Bodies& bodies, const ForceMethod& method,
         std::vector<MakeTerm> makers, std::span<const ColumnDescription> declared = {});

  /// For bodies that a kernel is yet to write, with one softening.
  Engine(std::unique_ptr<Context> context, unsigned count, const ForceMethod& method, std::vector<MakeTerm> makers,
         const Domain& domain = {});

  /// If one of these throws, nothing has changed but the field, which must be evaluated anew in any case.
  void use(const ForceMethod& method);
  void add(const Bodies& newcomers, const ForceMethod& method);
  /// `rest` are the constants of those that stay, with the masses for the store.
  void remove(const Removal& removal, const Bodies& rest, const ForceMethod& method);

  /// As Updater::settle, in a transaction of its own.
  void settle(const FieldRequest& request);
  /// The sum of all terms.
  void evaluate(const FieldRequest& request);
  /// Unless the accelerations are those of the state already.
  void update_accelerations(const FieldRequest& request);
  [[nodiscard]] bool depends_on_time() const { return std::ranges::any_of(terms_, &ForceTerm::depends_on_time); }
  void outdate_accelerations() { accelerations_current_ = false; }
  /// As evaluate(), for the accelerations and the potentials of all bodies, in one pass where a term can.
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
  /// Opens a step with the state as it is, to be changed in place.
  void open_copies() { kick_drift(0, 0); }
  /// After another kernel has changed positions or masses.
  void note_moves() { tree_.outdate(); }
  /// v += kick * a, then x += drift * v, in one pass over memory. If nothing will move the bodies before the `next`
  /// force pass, it can start on that one's tree too.
  void kick_drift(double kick, double drift, const FieldRequest* next = nullptr);
  /// v += dt * a, within an open step.
  void kick(double dt);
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

  /// The same bodies whole, as a system of their own.
  Bodies read_bodies(const Bodies& constants, std::span<const std::uint32_t> bodies);

  /// For those that a stepper computes by itself.
  void count_evaluations(std::uint64_t count) { evaluations_ += count; }
  /// Of bodies whose acceleration was computed, since this was last called.
  std::uint64_t take_evaluations() { return std::exchange(evaluations_, 0); }

  /// The pairs of bodies that a stepper has brought together in the open step, and left in one place.
  std::vector<BodyPair>& mergers() { return mergers_; }

  Context& context() { return *context_; }
  Store& store() { return store_; }
  Transfer& transfer() { return transfer_; }
  [[nodiscard]] const ForceMethod& method() const { return method_; }

  struct Stepping {
    std::unique_ptr<Stepper> stepper;
    std::vector<std::unique_ptr<Updater>> updaters;
  };
  /// Kept here, as it must go before the context does, and when bodies come or go.
  Stepping& stepping() { return stepping_; }

 private:
  const std::vector<std::unique_ptr<ForceTerm>>& terms();
  void drop_terms();
  Diagnostics sum_bodies(double unit);
  std::vector<Motion> read_own_motion(std::span<const std::uint32_t> bodies, bool accelerations);

  std::unique_ptr<Context> context_;
  Store store_;
  Transfer transfer_;
  Tree tree_;
  Array<unsigned> failed_;
  Array<double> totals_;
  std::vector<MakeTerm> makers_;
  ForceMethod method_;
  std::vector<std::unique_ptr<ForceTerm>> terms_;  // made when they are needed
  Stepping stepping_;
  std::vector<BodyPair> mergers_;
  std::uint64_t evaluations_ = 0;
  double acceleration_unit_ = 0;
  double potential_unit_ = 0;
  std::uint64_t shapes_at_sorting_ = 0;  // the tree's count at which the rows are sorted next
  bool accelerations_current_ = false;
  bool flag_is_stale_ = true;  // failed_ is cleared when it is next needed
};

}  // namespace virial
