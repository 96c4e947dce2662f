#include "sim/io/hdf5_conventions.hpp"

#include <fmt/format.h>

#include "sim/core/shares.hpp"
#include "sim/io/gadget.hpp"
#include "sim/io/text_fields.hpp"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

constexpr const char* kSwiftLength = "Unit length in cgs (U_L)";
constexpr const char* kSwiftMass = "Unit mass in cgs (U_M)";
constexpr const char* kSwiftTime = "Unit time in cgs (U_t)";

/// In the first group that has it. SWIFT writes its parameters as text.
std::optional<double> find_number(const Hdf5File& hdf5, const std::string& name) {
  for (const char* group : {"Parameters", "Header", "Units", "RuntimePars", "Cosmology", "Policy", "GravityScheme"}) {
    std::optional<double> value = hdf5.number(group, name.c_str());
    if (const std::optional<Number> text = parse_number(trim(hdf5.text(group, name.c_str())))) value = text->value;
    if (value && is_finite(*value)) return value;
  }
  return std::nullopt;
}

/// The first of these that is positive, or else zero.
double find_positive(const Hdf5File& hdf5, std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    if (const double value = find_number(hdf5, name).value_or(0); value > 0) return value;
  }
  return 0;
}

class Conventions {
 public:
  Conventions(const Hdf5File& hdf5, BodyFile& file)
      : hdf5_(hdf5),
        file_(file),
        is_swift_(hdf5.number("Units", kSwiftLength).has_value()),
        cosmos_{file.bodies.time,
                find_number(hdf5, "Redshift").value_or(0),
                find_positive(hdf5, {"BoxSize"}),
                find_positive(hdf5, {"Omega0", "Omega_Matter"}),
                find_positive(hdf5, {"HubbleParam", "h"}),
                find_positive(hdf5, {"OmegaLambda", "Omega_Lambda", "Omega_lambda"})} {}

  void read() {
    file_.cosmological = cosmos_.expands();
    for (const char* flag : {"ComovingIntegrationOn", "Cosmological run", "cosmological integration"}) {
      if (const std::optional<double> on = find_number(hdf5_, flag)) file_.cosmological = *on != 0 && cosmos_.time > 0;
    }
    // SWIFT's time is a time, and its velocities are peculiar ones.
    if (file_.cosmological && is_swift_) {
      const double stated = find_positive(hdf5_, {"Scale-factor"});
      factors_.length = stated > 0 ? stated : 1 / (1 + std::max(0.0, cosmos_.redshift));
    } else if (file_.cosmological) {
      factors_ = cosmos_.factors();
    }
    describe_box();
    if (!read_units()) guess_gadget_units(cosmos_, file_);
    read_softenings();
    read_heat();
  }

 private:
  void describe_box() {
    cosmos_.describe_box(file_);
    if (!is_swift_) return;
    const std::vector<double> sides = hdf5_.numbers("Header", "BoxSize");
    file_.box = !sides.empty() && std::ranges::count(sides, sides[0]) == std::ssize(sides) && is_finite(sides[0])
                    ? sides[0]
                    : 0;
    file_.cosmos.matter = find_positive(hdf5_, {"Omega_m"});
    if (file_.cosmos.matter == 0)
      file_.cosmos.matter = find_positive(hdf5_, {"Omega_cdm"}) + find_positive(hdf5_, {"Omega_b"});
    file_.scale_factor = file_.cosmological ? factors_.length : 0;
    file_.velocities = Velocities::peculiar;
  }

  /// SWIFT's energies are comoving, by the power of the scale factor that their dataset states.
  void read_heat() {
    const std::optional<double> gamma = hdf5_.number("HydroScheme", "Adiabatic index");
    if (gamma > 1 && gamma <= 3) file_.gamma = gamma;
    if (hdf5_.number("Header", "Flag_Entropy_ICs") == 1) {
      file_.heat = Heat::entropy;
    } else if (!is_swift_) {
      file_.heat = Heat::energy_unless_zero;
    } else if (file_.cosmological) {
      const char* energies = "PartType0/InternalEnergies";
      const bool is_snapshot = hdf5_.has("PartType0") && hdf5_.has(energies);
      if (!is_snapshot) energies = "PartType0/InternalEnergy";
      const double usual = is_snapshot ? 3 * (1 - file_.gamma.value_or(setting::kGamma.usual)) : 0;
      if (hdf5_.number(energies, "Value stored as physical") != 1)
        scale_energies(file_.bodies,
                       std::pow(factors_.length, hdf5_.number(energies, "a-scale exponent").value_or(usual)));
    }
  }

  [[nodiscard]] int commonest_type() const {
    std::array<std::size_t, kBodyTypes> counts{};
    for (int type = 0; type < kBodyTypes; ++type)
      counts.at(type) = global_count_of(file_.bodies, static_cast<BodyType>(type));
    return static_cast<int>(std::ranges::max_element(counts) - counts.begin());
  }

  /// Datasets may say so. Otherwise it holds for Gadget's cosmological runs; GIZMO's units have h in them already.
  [[nodiscard]] bool counts_per_hubble() const {
    if (is_swift_ || find_number(hdf5_, "UnitLength_In_CGS")) return false;
    if (!file_.cosmological && (cosmos_.hubble == 0 || cosmos_.hubble == 1)) return false;
    const std::string positions = fmt::format("PartType{}/Coordinates", commonest_type());
    for (const char* name : {"h_scaling", "h-scale-exponent"}) {
      if (const std::optional<double> power = hdf5_.number(positions, name)) return *power != 0;
    }
    return file_.cosmological;
  }

  /// SWIFT may run in other units than it writes in. Returns the size of the first in the second.
  [[nodiscard]] double internal(const char* unit) const {
    const double written = hdf5_.number("Units", unit).value_or(1);
    return hdf5_.number("InternalCodeUnits", unit).value_or(written) / written;
  }

  [[nodiscard]] double stated_gravity() const {
    if (!is_swift_) return find_positive(hdf5_, {"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"});
    return hdf5_.number("PhysicalConstants/InternalUnits", "newton_G").value_or(0) *
           std::pow(internal(kSwiftLength), 3) / (internal(kSwiftMass) * std::pow(internal(kSwiftTime), 2));
  }

  bool read_units() {
    const double length = find_positive(hdf5_, {kSwiftLength, "UnitLength_In_CGS", "UnitLength_in_cm"});
    const double mass = find_positive(hdf5_, {kSwiftMass, "UnitMass_In_CGS", "UnitMass_in_g"});
    const double time = is_swift_ ? find_positive(hdf5_, {kSwiftTime})
                                  : length / find_positive(hdf5_, {"UnitVelocity_In_CGS", "UnitVelocity_in_cm_per_s"});
    constexpr double kGravityInCgs = 6.6743e-8;
    const double natural = kGravityInCgs * mass * time * time / (length * length * length);
    const double stated = stated_gravity();
    const bool has_units = std::isnormal(natural);
    if (!has_units && !std::isnormal(stated)) return false;
    file_.gravity = stated > 0 && std::isnormal(stated) ? stated : natural;
    const bool are_placeholders = length == 1 && mass == 1 && std::abs(file_.gravity / natural - 1) > 0.01;
    if (!has_units || are_placeholders) return true;

    const int hubble = counts_per_hubble() ? -1 : 0;
    file_.units = Units::of({0.01 * length, kOfLength, hubble}, {0.01 * length / time, kOfSpeed},
                            Measure{1e-3 * mass, kOfMass, hubble});
    file_.units.cosmic = factors_;
    file_.units.cosmic.hubble = hubble != 0 || file_.cosmological ? cosmos_.factors().hubble : 0;
    return true;
  }

  /// All are Plummer-equivalent lengths. In a cosmological run the comoving one holds until it outgrows the physical.
  [[nodiscard]] double in_force(double comoving, double physical) const {
    if (!file_.cosmological || physical == 0) return comoving;
    return comoving > 0 ? std::min(comoving, physical / factors_.length) : physical / factors_.length;
  }

  /// The commonest type's serves for all, and each body gets its type's where they differ.
  void read_softenings() {
    Bodies& bodies = file_.bodies;
    std::array<double, kBodyTypes> lengths{};
    for (int type = 0; type < kBodyTypes; ++type) {
      const double length = is_swift_ ? swift_softening(type) : gadget_softening(type);
      lengths.at(type) = length > 0 && is_finite(length) ? length : kNoSoftening;
    }
    const double usual = lengths.at(commonest_type());
    if (usual > 0) file_.softening = usual;
    const auto length_of = [&](BodyType type) { return lengths.at(static_cast<std::size_t>(type)); };
    if (std::ranges::any_of(bodies.type, [&](BodyType type) { return length_of(type) != usual; }))
      bodies.softening.resize(bodies.size(), kNoSoftening);
    level_domains(bodies);
    for (std::size_t i = 0; i < bodies.softening.size(); ++i) {
      if (bodies.softening[i] == kNoSoftening) bodies.softening[i] = length_of(bodies.type[i]);
    }
  }

  [[nodiscard]] double gadget_softening(int type) const {
    const auto positive = [&](const std::string& name) { return find_positive(hdf5_, {name}); };
    for (const char* kind : {"Class", "Type"}) {
      if (const std::optional<double> group = find_number(hdf5_, fmt::format("Softening{}OfPartType{}", kind, type))) {
        return in_force(positive(fmt::format("SofteningComoving{}{}", kind, *group)),
                        positive(fmt::format("SofteningMaxPhys{}{}", kind, *group)));
      }
    }
    const std::string name =
        std::string("Softening") + std::array{"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"}.at(type);
    return in_force(positive(name), positive(name + "MaxPhys"));
  }

  [[nodiscard]] double swift_softening(int type) const {
    const bool dark = type == 1 || type == 2;
    const auto length = [&](const char* attribute, const char* parameter) {
      const char* kind = dark ? "DM" : "baryon";
      const std::string label = fmt::format("{} {} softening length (Plummer equivalent) ", attribute, kind);
      return internal(kSwiftLength) * find_positive(hdf5_, {label + "[internal units]", label + " [internal units]",
                                                            fmt::format("Gravity:{}_{}_softening", parameter, kind),
                                                            fmt::format("Gravity:{}_softening", parameter)});
    };
    const double physical = length("Maximal physical", "max_physical");
    return file_.cosmological ? in_force(length("Comoving", "comoving"), physical) : physical;
  }

  const Hdf5File& hdf5_;
  BodyFile& file_;
  bool is_swift_;
  GadgetCosmos cosmos_;
  CosmicFactors factors_;
};

}  // namespace

void read_conventions(const Hdf5File& hdf5, BodyFile& file) { Conventions(hdf5, file).read(); }

}  // namespace virial
