#include "sim/scene/settle_physics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/core/shares.hpp"
#include "sim/integrate/suitability.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/modules/rock/rock.hpp"
#include "sim/modules/sph/gas.hpp"
#include "sim/scene/census.hpp"
#include "sim/scene/fit_physics.hpp"
#include "sim/scene/gas.hpp"
#include "sim/scene/periodic.hpp"
#include "sim/scene/small_scales.hpp"

namespace virial {
namespace {

class Settling {
 public:
  Settling(Scene& scene, BodyFile first, PhysicsChoices chosen, double gravity)
      : scene_(scene),
        info_(scene.info),
        bodies_(scene.bodies),
        parts_(info_.description.components),
        first_(std::move(first)),
        chosen_(std::move(chosen)),
        gravity_(gravity) {}

  void settle(const std::string& source) && {
    const bool periodic = is_periodic(info_.description, first_);
    if (!periodic) open_box();
    choose_softenings(source);
    choose_gas();
    info_.physics = chosen_.over(periodic ? fit_box(scene_, first_, gravity_, chosen_) : fit_open());
    Gravity& gravity = info_.physics.gravity;
    gravity.constant = gravity_;
    if (!periodic) resolve_small_scales(scene_, chosen_, first_);
    gravity.physical_units = physical_units_of(info_.units, gravity);
    complete_softenings(bodies_, gravity.softening);
    if (first_.scale_factor > 0 && !first_.saved && !info_.description.is_universe() && periodic &&
        !chosen_[setting::kBoundary])
      info_.notes.emplace_back("this cosmological snapshot expands in its periodic box (--boundary open isolates it)");
    note_unlikely_gravity();
    note_unfelt_bulges();
  }

 private:
  void open_box() {
    if (info_.description.is_universe()) throw Error("a cosmology needs a periodic boundary");
    chosen_.set(setting::kBox, std::nullopt);
    if (first_.saved && first_.saved->physics.gravity.is_periodic()) {
      first_.saved.reset();
      scene_.saved.reset();
    }
    if (first_.scale_factor == 0) return;
    info_.notes.push_back(
        fmt::format("this cosmological snapshot runs as an isolated system, without expansion or a periodic box{}",
                    info_.units.cosmic.length != 1 && info_.description.converts()
                        ? "; its comoving numbers are taken as they stand, and become physical in a scene with [units]"
                        : ""));
  }

  /// A file's are used unless one is chosen for all.
  void choose_softenings(const std::string& source) {
    const auto adds_one = [](const Event& event) { return event.add && event.add->has_softening(); };
    const bool stated = std::ranges::any_of(parts_, &Component::has_softening) ||
                        std::ranges::any_of(info_.description.events, adds_one);
    info_.has_softenings = stated || bodies_.has_softenings();
    if (chosen_[setting::kOwnSoftening] == true && !info_.has_softenings)
      throw Error(fmt::format("{} gives its bodies no softening of their own; give a number for all", source));
    if (stated && !chosen_[setting::kOwnSoftening]) chosen_.set(setting::kOwnSoftening, true);
    if (!bodies_.has_softenings() || first_.saved || chosen_[setting::kOwnSoftening] || chosen_[setting::kSoftening])
      return;
    const std::vector<double>& lengths = bodies_.softening;
    const double least = -bodies_.ranks().all_reduce_max(-(lengths.empty() ? HUGE_VAL : std::ranges::min(lengths)));
    const double most = bodies_.ranks().all_reduce_max(lengths.empty() ? kNoSoftening : std::ranges::max(lengths));
    if (most > 0 && least == most) first_.softening = most;
    if (most > 0 && least != most) chosen_.set(setting::kOwnSoftening, true);
  }

  [[nodiscard]] std::string obstacle_to_gas(bool has_rock) const {
    if (bodies_.is_domain())
      return "several ranks do not cover gas; one rank does, or --gas off makes it collisionless";
    return has_rock ? fault_of_gas(bodies_) + fault_of_rock(bodies_) : fault_of_gas(bodies_);
  }

  /// Gas has pressure, unless it comes from a run in which it had none.
  void choose_gas() {
    if (!chosen_[setting::kGamma]) chosen_.set(setting::kGamma, first_.gamma);
    const Gravity usual = chosen_.over(first_.saved ? first_.saved->physics : Physics()).gravity;
    const bool chose_none =
        first_.saved && parts_.size() == 1 && (first_.saved->steps > 0 || fault_of_gas(bodies_).empty());
    const bool is_typed = global_count_of(bodies_, BodyType::gas) > 0;
    for (std::size_t i = 0; i < bodies_.gas.size() && is_typed && chosen_[setting::kGas] != GasModel::off; ++i) {
      if (bodies_.type[i] == BodyType::gas || !(bodies_.gas[i].energy > 0)) continue;
      info_.notes.push_back(fmt::format("body {} has an internal energy, but is not of the type gas", i + 1));
      break;
    }
    if (is_typed || chosen_[setting::kGas] != GasModel::off)
      complete_gas(bodies_, info_.description.warmth, thermometer_of(usual, info_.units.physical()));
    level_domains(bodies_);
    info_.has_gas = !bodies_.gas.empty() && std::ranges::count(bodies_.type, BodyType::gas) > 0;
    const auto is_gas = [&](std::size_t i) { return bodies_.type[i] == BodyType::gas && bodies_.mass[i] > 0; };
    const bool has_gas = global_count_where(bodies_, is_gas) > 0;
    const auto adds_some = [](const Event& event) {
      return event.add && (event.add->has_gas() || event.add->model == Model::file);
    };
    if (!has_gas && !first_.saved && usual.has_gas() && std::ranges::none_of(info_.description.events, adds_some))
      info_.obstacle = "there is no gas among these bodies";
    const bool has_rock = Materials(bodies_).has_any();
    if (has_rock && usual.has_gas() && !usual.has_rock() && !first_.saved)
      info_.notes.push_back(
          fmt::format("its rock counts as {} gas; --gas tillotson gives it its materials", name_of(usual.method.gas)));
    if (chosen_[setting::kGas] || usual.has_gas() || !has_gas) return;
    const std::string fault = obstacle_to_gas(has_rock);
    if (chose_none) {
      info_.notes.push_back(fmt::format("its gas has no pressure, as in the run that it is from{}",
                                        fault.empty() ? "; --gas adiabatic gives it some" : ""));
    } else if (fault.empty()) {
      chosen_.set(setting::kGas, has_rock ? GasModel::tillotson : GasModel::adiabatic);
    } else {
      info_.obstacle = fault;
    }
  }

  /// A saved run's physics holds for its bodies wherever they are put, and for others that join them if it can.
  Physics fit_open() {
    const bool has_samples = std::ranges::any_of(parts_, &Component::makes_samples);
    if (first_.saved) {
      const Physics& saved = first_.saved->physics;
      const bool is_rescaled = std::ranges::any_of(
          parts_, [](const Component& part) { return part.model == Model::file && (part.mass || part.size); });
      const bool suits = global_count_massive(bodies_) <= most_massive_for(saved.integrator) &&
                         !(has_samples && saved.gravity.softening == 0) &&
                         !(chosen_[setting::kFields] && saved.integrator == Integrator::wisdom_holman);
      // The saved method was for other forces.
      const bool is_outgrown =
          !chosen_[setting::kIntegrator] && saved.integrator != Integrator::hybrid &&
          ((chosen_[setting::kSoftening] == 0 && saved.gravity.softening > 0 && !saved.gravity.has_gas()) ||
           chosen_[setting::kRestitution] > 0 || (chosen_[setting::kRelativity] == true && !saved.steps_on_host()));
      if (!is_outgrown && (scene_.saved || (suits && !is_rescaled))) return saved;
      PhysicsChoices kept = changes_between(Physics(), saved);
      for (const SettingDescription* refitted : std::initializer_list<const SettingDescription*>{
               &setting::kDt, &setting::kSoftening, &setting::kGravity, &setting::kSolver, &setting::kPrecision,
               &setting::kAccuracy, &setting::kIntegrator})
        kept.choose(*refitted, std::nullopt);
      chosen_ = chosen_.over(kept);
    }
    const bool has_stars =
        !has_samples && std::ranges::any_of(parts_, [](const Component& part) { return part.stars.are_drawn(); });
    const Provenance from{has_samples, has_stars, info_.units.physical()};
    return info_.catalogue.is_solar ? fit_solar(from) : fit_physics(bodies_, gravity_, first_.softening, chosen_, from);
  }

  /// Without relativity, Mercury would be 13,000 km astray in 50 years.
  Physics fit_solar(const Provenance& from) {
    PhysicsChoices bearing = chosen_;  // the device's sums have no say in the method
    bearing.set(setting::kSolver, std::nullopt);
    bearing.set(setting::kPrecision, std::nullopt);
    Physics physics = fit_physics(bodies_, gravity_, first_.softening, bearing, from);
    if (!chosen_.over(physics).steps_on_host() || !info_.units.are_known()) return physics;
    physics.relativity = true;
    physics.dt = info_.units.convert({1, "day"}, kOfTime);
    return physics;
  }

  void note_unfelt_bulges() {
    const auto is_oblate = [](const auto& entry) { return entry.second.is_oblate(); };
    if (!info_.physics.follows_close_orbits() && std::ranges::any_of(bodies_.globes, is_oblate))
      info_.notes.emplace_back("only the adaptive, wisdom-holman and hybrid integrators feel the planets' flattening");
  }

  /// A file that names no units may be in any, and its speeds tell which.
  void note_unlikely_gravity() {
    constexpr std::array<std::pair<double, const char*>, 7> kUsual{{{4.30091e-3, "pc, km/s and Msun"},
                                                                    {4.30091e-6, "kpc, km/s and Msun"},
                                                                    {43009.1, "kpc, km/s and 1e10 Msun"},
                                                                    {2.9591221e-4, "AU, days and Msun"},
                                                                    {39.476926, "AU, years and Msun"},
                                                                    {kGravityInSi, "SI units"},
                                                                    {1e3 * kGravityInSi, "cgs units"}}};
    const Gravity& gravity = info_.physics.gravity;
    if (parts_.size() > 1 || parts_[0].model != Model::file || parts_[0].mass || parts_[0].size || first_.saved ||
        chosen_[setting::kGravity] || gravity_ != 1 || info_.units.gravity() || gravity.is_periodic() ||
        gravity.has_fields() || gravity.has_gas() || !first_.notes.empty())
      return;
    const double binding = virial_ratio_of(bodies_);
    if (!std::isnormal(binding) || (binding > 0.05 && binding < 20)) return;
    const auto& [nearest, units] =
        std::ranges::min(kUsual, {}, [&](const auto& usual) { return std::abs(std::log(usual.first / binding)); });
    info_.notes.push_back(
        fmt::format("it names no units, so G = 1, but its speeds would suit G = {:.2g}; for {}, give --gravity {:.8g}",
                    binding, units, nearest));
  }

  Scene& scene_;
  SceneInfo& info_;
  Bodies& bodies_;
  const std::vector<Component>& parts_;
  BodyFile first_;
  PhysicsChoices chosen_;
  double gravity_;
};

}  // namespace

bool is_periodic(const Description& scene, const BodyFile& first) {
  if (scene.physics[setting::kBoundary]) return scene.physics[setting::kBoundary] == Boundary::periodic;
  if (scene.cosmology || scene.physics[setting::kBox] || scene.amounts.contains(&setting::kBox)) return true;
  if (scene.components[0].mass || scene.components[0].size) return false;
  return first.saved ? first.saved->physics.gravity.is_periodic() && first.box > 0
                     : scene.components.size() == 1 && can_expand(first);
}

void settle_physics(Scene& scene, const BodyFile& first, PhysicsChoices chosen, double gravity,
                    const std::string& source) {
  Settling(scene, first, std::move(chosen), gravity).settle(source);
}

}  // namespace virial
