#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "sim/core/field_request.hpp"
#include "sim/state/columns.hpp"
#include "sim/tree/tree.hpp"

namespace virial {

/// One kind of force. Its result depends on the store's values and the request alone, bit for bit.
class ForceTerm {
 public:
  ForceTerm() = default;
  ForceTerm(const ForceTerm&) = delete;
  ForceTerm& operator=(const ForceTerm&) = delete;
  virtual ~ForceTerm() = default;

  /// Queues a pass that gives the active bodies their field, in the request's unit: added to what is there if `adds`.
  virtual void evaluate(const FieldRequest& request, bool adds) = 0;

  /// For a request of all accelerations: gives the potentials too in the same pass, or else nothing and false. Runs do
  /// not use it, as the accelerations may differ from evaluate()'s within their class.
  virtual bool evaluate_with_potentials(const FieldRequest& /*request*/) { return false; }

  /// Nothing else is asked of a term that does not.
  [[nodiscard]] virtual bool acts(const Gravity& /*gravity*/) const { return true; }

  [[nodiscard]] virtual bool depends_on_time() const { return false; }

  /// What a body's mass times this term's potential counts for in the energy: a half where bodies attract each other.
  [[nodiscard]] virtual double energy_share() const { return 1; }
};

/// Makes a term for the store's present count and masses, which requires the columns that it needs. It may be null.
using MakeTerm = std::function<std::unique_ptr<ForceTerm>(Store&, Tree&, const ForceMethod&)>;

}  // namespace virial
