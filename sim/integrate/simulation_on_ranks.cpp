// When a simulation's bodies change ranks. The borders and who holds what are part of its state.

#include "common/errors.hpp"
#include "sim/integrate/engine.hpp"
#include "sim/integrate/simulation.hpp"
#include "sim/ranks/domains.hpp"

namespace virial {

void Simulation::share_out(const std::optional<SavedRun>& saved) {
  if (ranks().any(device_.is_gpu) && ranks().any(!device_.is_gpu))
    throw Error("some ranks have a GPU and some have none; give all one kind of --device");
  if (saved && saved->borders.size() == 2 * std::size_t{ranks().count - 1}) {
    borders_ = saved->borders;
    return;
  }
  Store& store = engine().store();
  engine().sort_rows_now(request(Quantity::acceleration, {}));
  borders_ = balance(store, frame_, store.size());
  Strays(store, borders_, frame_).send_home();
}

// A trial drift shows where the step will take them, so that the step itself stays a transaction.
void Simulation::send_ahead(double dt, Profile* profile) {
  constexpr std::uint64_t kStepsBetweenBalances = 8;
  const bool balances = steps_ % kStepsBetweenBalances == 0;
  const FieldRequest now = request(Quantity::acceleration, {});
  const FieldRequest next = request_after(dt, {}, profile);
  ranks().meet();  // so that no rank changes anything if another has stopped
  if (balances) engine().sort_rows_now(now);
  engine().kick_drift(dt / 2 * now.expansion.kick(), dt * now.expansion.drift_until(next.expansion));
  engine().wrap(physics_.gravity);
  if (balances) borders_ = balance(engine().store(), next.frame, work_);
  Strays strays(engine().store(), borders_, next.frame);
  engine().roll_back();
  strays.send_home();
  context().end_phase(profile, "change of ranks");
}

}  // namespace virial
