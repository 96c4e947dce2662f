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
      run(kernels::add_narrow_wells, kernels::add_wide_wells, wells_in_frame(field, request), request.pull(),
          field_arguments(store_, request.active, std::exchange(adds, true)));
    }
    store_.context().end_phase(request.profile, "fixed fields");
  }

  void dissipate(const FieldRequest& request, double dt) override {
    const double speed = request.speed_unit();
    const double length = request.frame.length;
    for (const FixedField& field : request.gravity.fields) {
      if (!field.acts() || field.friction == 0) continue;
      const double loss = request.gravity.constant * field.friction * (dt / length) / (speed * length);
      run(kernels::slow_in_narrow_wells, kernels::slow_in_wide_wells, store_[kVelocity], wells_in_frame(field, request),
          1 / speed, loss);
    }
  }

 private:
  static kernels::Wells wells_in_frame(const FixedField& field, const FieldRequest& request) {
    return wells_of(field, request.gravity.constant, request.time, request.frame.length,
                    request.frame.potential_unit(request.gravity.unit()));
  }

  void run(const auto& narrow_kernel, const auto& wide_kernel, const auto&... arguments) {
    const Items rows(store_.size(), 256);
    wide_ ? store_.context().run(wide_kernel, rows, store_[kPositionAndMass], arguments...)
          : store_.context().run(narrow_kernel, rows, store_[kPositionAndMass], arguments...);
  }

  Store& store_;
  bool wide_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_fields_term(Store& store, Tree& /*tree*/, const ForceMethod& method) {
  return std::make_unique<FieldsTerm>(store, method.is_wide());
}

}  // namespace virial
