#include "sim/modules/rock/materials.hpp"

#include "sim/modules/rock/tillotson.inl"

namespace virial {
namespace {

constexpr unsigned kOfGas = 1U << static_cast<unsigned>(BodyType::gas);

}  // namespace

const ColumnDescription& material_column() {
  static const auto kColumn =
      conserved_column("material", {.dataset = "MaterialIDs", .scalar = Scalar::int32, .types = kOfGas});
  return kColumn;
}

const ColumnDescription& rock_density_column() {
  static const auto kColumn =
      conserved_column("rock_density", {.dataset = "RockDensity", .types = kOfGas, .dimension = {-3, 0, 1}});
  return kColumn;
}

const ColumnDescription& rock_temperature_column() {
  static const auto kColumn = conserved_column("rock_temperature", {.dataset = "RockTemperature", .types = kOfGas});
  return kColumn;
}

bool Materials::has_any() const {
  for (std::size_t i = 0; i < bodies_.size() && numbers_ != nullptr; ++i) {
    if (number_of(i) > 0) return true;
  }
  return false;
}

double Materials::spacing(const PhysicalUnits& units) const {
  double mass = 0;
  double count = 0;
  for (std::size_t i = 0; i < bodies_.size() && numbers_ != nullptr; ++i) {
    mass += number_of(i) > 0 ? bodies_.mass[i] : 0;
    count += number_of(i) > 0 ? 1 : 0;
  }
  return count > 0 && units.density > 0
             ? std::cbrt(mass / count / (kernels::tillotson_of(kernels::kGranite).density * units.density))
             : 0;
}

// Along the adiabat, the energy's slope by the logarithm of the density is the stress. This is the midpoint rule.
std::span<const float> cold_energies() {
  static const std::vector<float> kRows = [] {
    constexpr int kSubsteps = 8;
    constexpr double kStep = 1.0 / kernels::kColdStepsInLogarithm / kSubsteps;
    std::vector<float> rows(std::size_t{3} * (kernels::kColdSteps + 1));
    for (const int material : {kernels::kIron, kernels::kGranite, kernels::kIce}) {
      const kernels::Tillotson of = kernels::tillotson_of(material);
      double energy = 0;
      for (int step = 0; step < kSubsteps * kernels::kColdSteps; ++step) {
        const double midway = energy + kStep / 2 * stress_of(&of, of.density * std::exp(step * kStep), energy);
        energy += kStep * stress_of(&of, of.density * std::exp((step + 0.5) * kStep), midway);
        rows[kernels::cold_row_of(material) + step / kSubsteps + 1] = static_cast<float>(energy);
      }
    }
    return rows;
  }();
  return kRows;
}

MaterialState state_of(Material material, double density, double kelvins) {
  const kernels::Tillotson of = kernels::tillotson_of(static_cast<int>(material));
  const double energy =
      of.heat_capacity * kelvins +
      kernels::cold_energy_of(cold_energies().data(), static_cast<int>(material), static_cast<float>(density));
  return {density, energy, density * stress_of(&of, density, energy)};
}

double hottest_surface(Material material) {
  const kernels::Tillotson of = kernels::tillotson_of(static_cast<int>(material));
  return 0.85 * of.boiling / of.heat_capacity;
}

}  // namespace virial
