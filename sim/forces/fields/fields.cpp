#include "sim/forces/fields/fields.hpp"

#include "sim/forces/fields/field_kernels.inl"
#include "sim/forces/fields/field_kernels_float64.inl"
#include "sim/forces/fields/field_values.hpp"

namespace virial {
namespace {

class FieldsTerm final : public ForceTerm {
 public:
  FieldsTerm(Store& store, bool wide) : store_(store), wide_(wide) {}

  [[nodiscard]] bool acts(const Gravity& gravity) const override { return gravity.has_fields(); }

  void evaluate(const FieldRequest& request, bool adds) override {
    for (const FixedField& field : request.gravity.fields) {
      if (!field.acts()) continue;
      const auto run = [&](const auto& kernel) {
        store_.context().run(kernel, {store_.size(), 256}, store_[kPositionAndMass], wells_in_frame(field, request),
                             request.pull(), field_arguments(store_, request.active, std::exchange(adds, true)));
      };
      wide_ ? run(kernels::add_wide_wells) : run(kernels::add_narrow_wells);
    }
    store_.context().end_phase(request.profile, "fixed fields");
  }

 private:
  Store& store_;
  bool wide_;
};

}  // namespace

kernels::Wells wells_in_frame(const FixedField& field, const FieldRequest& request) {
  return wells_of(field, request.gravity.constant, request.time, request.frame.length,
                  request.frame.potential_unit(request.gravity.unit()));
}

std::unique_ptr<ForceTerm> make_fields_term(Store& store, Tree& /*tree*/, const ForceMethod& method) {
  return std::make_unique<FieldsTerm>(store, method.is_wide());
}

}  // namespace virial
