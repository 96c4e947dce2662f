// A module with a force, a column and a setting, as one file would add it.
#pragma once

#include "sim/state/columns.inl"

#ifdef KERNEL_HOST
#include "sim/engine/module.hpp"
#endif

BEGIN_SHARED

KERNEL(add_springs, GLOBAL const Body* bodies, GLOBAL const float* stiffness, FIELD_PARAMETERS, uint acceleration,
       Float64 per_unit) {
  TAKE_ITEM(row);
  const FieldView field = FIELD_VIEW;
  const Float64 scale = float64_mul(per_unit, to_float64(-stiffness[row]));
  Float64 values[4] = {0, 0, 0, 0};
  for (int axis = 0; axis < 3; ++axis) {
    values[axis] = float64_mul(scale, bodies[row].position[axis]);
    values[3] =
        float64_add(values[3], float64_mul(values[axis], float64_mul(to_float64(0.5F), bodies[row].position[axis])));
  }
  give_float64_field(field, row, acceleration != 0, values);
}

END_SHARED

#ifdef KERNEL_HOST
namespace virial::test {

inline constexpr Column<float> kStiffness{"stiffness"};

inline constexpr ModuleSetting<double> kTension{
    {.name = "tension", .help = "A factor on all springs", .range = {0, 100}, .usual = 1}};

/// Ties each body to the origin.
class SpringsTerm final : public ForceTerm {
 public:
  explicit SpringsTerm(Store& store) : store_(store) {}

  void evaluate(const FieldRequest& request, bool adds) override {
    store_.context().run(kernels::add_springs, store_.size(), store_[kPositionAndMass], store_[kStiffness],
                         field_arguments(store_, request.active, adds), request.is_acceleration(),
                         kTension.in(request.gravity) / request.unit());
  }

 private:
  Store& store_;
};

class Springs final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return kTension.in(physics.gravity) > 0; }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override { return {&kTension}; }
  [[nodiscard]] std::vector<ColumnDescription> columns() const override {
    return {conserved_column(kStiffness.name,
                             {.dataset = "Stiffness", .on_merger = OnMerger::mean_by_mass, .dimension = {0, -2, 0}})};
  }
  [[nodiscard]] std::unique_ptr<ForceTerm> make_term(Store& store, Tree& /*tree*/,
                                                     const ForceMethod& /*method*/) const override {
    return std::make_unique<SpringsTerm>(store);
  }
};

}  // namespace virial::test
#endif
