#include "sim/io/hdf5_settings.hpp"

#include <fmt/format.h>

#include <sstream>

#include "sim/io/field_tables.hpp"

namespace virial {
namespace {

constexpr int kFormatVersion = 3;

/// Calls `visit(name, value)` for each stored setting, so that reading and writing cannot drift apart.
template <class Run, class Visit>
void for_each_setting(Run& run, const Visit& visit) {
  visit("Gravity", run.physics.gravity.constant);
  visit("Softening", run.physics.gravity.softening);
  visit("StepSize", run.physics.dt);
  visit("Integrator", run.physics.integrator);
  visit("Solver", run.physics.gravity.method.solver);
  visit("Precision", run.physics.gravity.method.precision);
  visit("Accuracy", run.physics.gravity.method.accuracy);
  visit("TimeRemainder", run.time_remainder);
  visit("FrameOrigin", run.frame.origin);
  visit("FrameVelocity", run.frame.velocity);
  visit("FrameLength", run.frame.length);
  visit("FrameMass", run.frame.mass);
}

void read_gas_settings(const Hdf5File& hdf5, const std::filesystem::path& path, SavedRun& run) {
  const std::vector<double> gas = hdf5.numbers("Virial", "Gas");
  if (gas.empty()) return;
  const auto is_sane = [](double value) { return value >= 0 && value <= 1e12; };
  if (gas.size() != 6 || !std::ranges::all_of(gas, is_sane) || gas[0] < 1 || gas[0] > 3 || gas[1] <= 1 || gas[1] > 3)
    fail_in(path, "the setting /Virial/Gas is damaged");
  Gravity& gravity = run.physics.gravity;
  gravity.method.gas = static_cast<GasModel>(static_cast<int>(gas[0]));
  gravity.gamma = gas[1];
  gravity.stars = {gas[2], gas[3], gas[4], gas[5]};
  // Version 2 had u = 1.5 kT / (0.6 protons) at any gamma.
  gravity.molecular_weight = hdf5.number("Virial", "MolecularWeight")
                                 .value_or(Thermometer::kIonised * ((Gravity().gamma - 1) / (gravity.gamma - 1)));
  if (!is_sane(gravity.molecular_weight)) fail_in(path, "the setting /Virial/MolecularWeight is damaged");
  gravity.gas_units = run.units.for_gas();
}

void read_box_settings(const Hdf5File& hdf5, const std::filesystem::path& path, SavedRun& run) {
  const std::vector<double> box = hdf5.numbers("Virial", "Box");
  if (box.empty()) return;
  if (box.size() != 4 || !(box[0] > 0 && box[1] >= 0 && is_finite(box[0] + box[1] + box[2] + box[3])))
    fail_in(path, "the setting /Virial/Box is damaged");
  run.physics.gravity.method.boundary = Boundary::periodic;
  run.physics.gravity.box = box[0];
  run.physics.gravity.cosmos = {box[1], box[2], box[3]};
}

}  // namespace

SavedRun read_settings(const Hdf5File& hdf5, const std::filesystem::path& path) {
  const double version = hdf5.number("Virial", "FormatVersion").value_or(0);
  if (version != 1 && version != 2 && version != kFormatVersion) {
    fail_in(path, fmt::format("its format version is {}, but this Virial reads up to {}", version, kFormatVersion));
  }
  SavedRun run;
  for_each_setting(run, [&]<class T>(const char* name, T& setting) {
    const std::vector<double> values = hdf5.numbers("Virial", name);
    bool valid = values.size() == (std::is_same_v<T, Vec3> ? 3 : 1) &&
                 std::ranges::all_of(values, [](double x) { return is_finite(x); });
    if constexpr (std::is_enum_v<T>)
      valid = valid && values[0] >= 0 && values[0] < static_cast<double>(names_of(setting).size());
    if (!valid) fail_in(path, fmt::format("the setting /Virial/{} is missing or damaged", name));
    if constexpr (std::is_same_v<T, Vec3>) {
      setting = {values[0], values[1], values[2]};
    } else {
      setting =
          std::is_enum_v<T> ? static_cast<T>(static_cast<int>(std::min(values[0], 9.0))) : static_cast<T>(values[0]);
    }
  });
  if (!(run.frame.length > 0 && run.frame.mass > 0)) fail_in(path, "the frame's units in /Virial are not positive");
  const double steps = hdf5.number("Virial", "Steps").value_or(0);
  if (!(steps >= 0 && steps < 0x1p63)) fail_in(path, "the setting /Virial/Steps is damaged");
  run.steps = static_cast<std::uint64_t>(steps);
  if (const double id = hdf5.number("Virial", "RunId").value_or(0); id > 0 && id < 0x1p53)
    run.id = static_cast<std::uint64_t>(id);
  run.units = {hdf5.text("Virial", "LengthUnit"), hdf5.text("Virial", "TimeUnit"), hdf5.text("Virial", "MassUnit")};
  if (const std::vector<double> factors = hdf5.numbers("Virial", "CosmicFactors"); factors.size() == 3)
    run.units.cosmic = {factors[0], factors[1], factors[2]};
  run.physics.gravity.method.own_softening = hdf5.number("Virial", "OwnSoftening") == 1;
  read_gas_settings(hdf5, path, run);
  read_box_settings(hdf5, path, run);
  run.physics.merging = hdf5.number("Virial", "Merging") == 1;
  TomlFields::read(hdf5.text("Virial", "Fields"), path.string() + ", /Virial/Fields",
                   [&](TomlFields& table) { describe_fields(table, run.physics.gravity.fields); });
  complete_fields(run.physics.gravity.fields, run.units);
  std::istringstream weightless(hdf5.text("Virial", "Weightless"));
  for (std::string line; std::getline(weightless, line);) {
    const std::optional<Part> part = parse_part(line);
    if (!part) fail_in(path, "the setting /Virial/Weightless is damaged");
    run.physics.gravity.weightless.push_back(*part);
  }
  if (hdf5.has("Virial/Borders")) {
    run.borders.resize(hdf5.count("Virial/Borders"));
    hdf5.read("Virial/Borders", H5T_NATIVE_UINT64, run.borders.data(), run.borders.size());
  }
  if (hdf5.has("Virial/Sequel")) {
    constexpr std::size_t kLongest = 32'000'000;
    run.sequel.resize(std::min(hdf5.count("Virial/Sequel"), kLongest));
    hdf5.read("Virial/Sequel", H5T_NATIVE_UINT8, run.sequel.data(), run.sequel.size());
  }
  return run;
}

/// A line for each name or globe, after the body's place in the run and a blank.
void read_names(const Hdf5File& hdf5, Bodies& bodies) {
  std::istringstream lines(hdf5.text("Virial", "Names"));
  std::size_t body = 0;
  for (std::string name; lines >> body && std::getline(lines.ignore(), name) && bodies.names.size() < kMostNames;) {
    if (body < bodies.whole_size()) bodies.names[body] = shorten_name(name);
  }
  lines = std::istringstream(hdf5.text("Virial", "Globes"));
  for (Globe globe; lines >> body >> globe.radius >> globe.is_planet && bodies.globes.size() < kMostNames;) {
    if (body < bodies.whole_size() && globe.radius >= 0) bodies.globes[body] = globe;
  }
}

void write_settings(Hdf5File& hdf5, const Bodies& bodies, const SavedRun& run) {
  hdf5.add_group("Virial");
  hdf5.set("Virial", "FormatVersion", std::array<double, 1>{kFormatVersion}, H5T_NATIVE_INT32);
  for_each_setting(run, [&]<class T>(const char* name, const T& setting) {
    if constexpr (std::is_same_v<T, Vec3>) {
      hdf5.set("Virial", name, std::array{setting.x, setting.y, setting.z}, H5T_NATIVE_DOUBLE);
    } else {
      hdf5.set("Virial", name, std::array{static_cast<double>(setting)},
               std::is_enum_v<T> ? H5T_NATIVE_INT32 : H5T_NATIVE_DOUBLE);
    }
  });
  if (run.physics.gravity.method.own_softening) hdf5.set("Virial", "OwnSoftening", std::array{1.0}, H5T_NATIVE_INT32);
  if (const Gravity& gravity = run.physics.gravity; gravity.has_gas()) {
    const StarFormation& stars = gravity.stars;
    hdf5.set("Virial", "Gas",
             std::array{static_cast<double>(gravity.method.gas), gravity.gamma, stars.efficiency, stars.threshold,
                        stars.feedback, stars.temperature},
             H5T_NATIVE_DOUBLE);
    hdf5.set("Virial", "MolecularWeight", std::array{gravity.molecular_weight}, H5T_NATIVE_DOUBLE);
  }
  if (const Gravity& gravity = run.physics.gravity; gravity.is_periodic())
    hdf5.set("Virial", "Box",
             std::array{gravity.box, gravity.cosmos.hubble, gravity.cosmos.matter, gravity.cosmos.lambda},
             H5T_NATIVE_DOUBLE);
  if (run.physics.merging) hdf5.set("Virial", "Merging", std::array{1.0}, H5T_NATIVE_INT32);
  hdf5.set("Virial", "Steps", std::array{static_cast<double>(run.steps)}, H5T_NATIVE_UINT64);
  hdf5.set("Virial", "RunId", std::array{static_cast<double>(run.id)}, H5T_NATIVE_UINT64);
  hdf5.set_text("Virial", "LengthUnit", run.units.length);
  hdf5.set_text("Virial", "TimeUnit", run.units.time);
  hdf5.set_text("Virial", "MassUnit", run.units.mass);
  if (const CosmicFactors& cosmic = run.units.cosmic; cosmic != CosmicFactors())
    hdf5.set("Virial", "CosmicFactors", std::array{cosmic.hubble, cosmic.length, cosmic.speed}, H5T_NATIVE_DOUBLE);
  if (std::vector<FixedField> fields = run.physics.gravity.fields; !fields.empty())
    hdf5.set_text("Virial", "Fields", TomlFields::write([&](TomlFields& table) { describe_fields(table, fields); }));
  std::string weightless;
  for (const Part& part : run.physics.gravity.weightless) weightless += part.text() + '\n';
  if (!weightless.empty()) hdf5.set_text("Virial", "Weightless", weightless);
  std::string names;
  for (const auto& [body, name] : bodies.names) names += fmt::format("{} {}\n", body, name);
  hdf5.set_text("Virial", "Names", names);
  std::string globes;
  for (const auto& [body, globe] : bodies.globes)
    globes += fmt::format("{} {} {:d}\n", body, globe.radius, globe.is_planet);
  if (!globes.empty()) hdf5.set_text("Virial", "Globes", globes);
  if (bodies.is_share()) hdf5.write("Virial/Borders", H5T_NATIVE_UINT64, run.borders.data(), run.borders.size(), 1);
  if (!run.sequel.empty()) hdf5.write("Virial/Sequel", H5T_NATIVE_UINT8, run.sequel.data(), run.sequel.size(), 1);
}

}  // namespace virial
