#include "sim/modules/fields/fields.hpp"

#include "sim/modules/fields/field_kernels.inl"
#include "sim/modules/fields/field_kernels_float64.inl"
#include "sim/modules/fields/field_values.hpp"
#include "sim/modules/fields/friction.hpp"
#include "sim/modules/fields/settings.hpp"

namespace virial {
namespace {

class FieldsTerm final : public ForceTerm {
 public:
  FieldsTerm(Store& store, bool in_float64) : store_(store), in_float64_(in_float64) {}

  [[nodiscard]] bool acts(const Gravity& gravity) const override { return gravity.has_fields(); }
  [[nodiscard]] bool depends_on_time() const override { return true; }

  void evaluate(const FieldRequest& request, bool adds) override {
    for (const FixedField& field : request.gravity.fields) {
      if (!field.acts()) continue;
      const auto run = [&](const auto& kernel) {
        store_.context().run(kernel, {store_.size(), 256}, store_[kPositionAndMass],
                             potentials_in_frame(field, request), request.is_acceleration(),
                             field_arguments(store_, request.active, std::exchange(adds, true)));
      };
      in_float64_ ? run(kernels::add_float64_potentials) : run(kernels::add_float32_potentials);
    }
    store_.context().end_phase(request.profile, "fixed fields");
  }

 private:
  Store& store_;
  bool in_float64_;
};

class FieldsModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& physics) const override { return !physics.gravity.fields.empty(); }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override { return {&setting::kFields}; }
  [[nodiscard]] bool works_on_host() const override { return true; }
  [[nodiscard]] std::optional<ReferenceFrame> frame_for(const Bodies& bodies, const Physics& physics) const override {
    return fit_frame(bodies, physics.gravity);
  }
  [[nodiscard]] std::unique_ptr<ForceTerm> make_term(Store& store, Tree& /*tree*/,
                                                     const ForceMethod& method) const override {
    return std::make_unique<FieldsTerm>(store, method.is_float64());
  }
  [[nodiscard]] std::unique_ptr<Updater> make_updater(const Run& run) const override {
    return std::ranges::any_of(run.physics.gravity.fields, &FixedField::has_friction)
               ? make_friction(run.engine, run.sources, run.physics.gravity)
               : nullptr;
  }
  void add_sums(const Run& /*run*/, const FieldRequest& now, Diagnostics& sums) const override {
    sums.work += frame_of_fields(now.gravity).value_or(TurningFrame()).work_for(sums.angular_momentum, sums.momentum);
  }
};

}  // namespace

kernels::Potentials potentials_in_frame(const FixedField& field, const FieldRequest& request) {
  return potentials_of(field, request.gravity, request.time, request.frame.length,
                       request.frame.potential_unit(request.gravity.unit()));
}

std::shared_ptr<const Module> fields_module() { return std::make_shared<FieldsModule>(); }

}  // namespace virial
