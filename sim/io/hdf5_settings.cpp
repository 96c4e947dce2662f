#include "sim/io/hdf5_settings.hpp"

#include <fmt/format.h>

#include <bit>
#include <sstream>

#include "common/output_file.hpp"
#include "sim/io/field_tables.hpp"
#include "sim/modules/all_settings.hpp"

namespace virial {
namespace {

constexpr int kFormatVersion = 3;

template <class T>
constexpr std::size_t kNumbersIn = std::is_same_v<T, Vec3> ? 3 : 1;

/// Calls `visit(name, value)` for each, so that reading and writing cannot drift apart.
template <class Run, class Visit>
void for_each_of_frame(Run& run, const Visit& visit) {
  visit("TimeRemainder", run.time_remainder);
  visit("FrameOrigin", run.frame.origin);
  visit("FrameVelocity", run.frame.velocity);
  visit("FrameLength", run.frame.length);
  visit("FrameMass", run.frame.mass);
}

[[noreturn]] void fail_at(const std::filesystem::path& path, std::string_view name) {
  fail_in(path, fmt::format("the setting /Virial/{} is missing or damaged", name));
}

/// Version 2 has the gas and the box as lists of numbers. Returns them by their later names.
std::map<std::string, double> from_version_2(const Hdf5File& hdf5, const std::filesystem::path& path, Cosmos& cosmos) {
  std::map<std::string, double> named;
  if (const std::vector<double> gas = hdf5.numbers("Virial", "Gas"); !gas.empty()) {
    if (gas.size() != 6) fail_at(path, "Gas");
    // It had u = 1.5 kT / (0.6 protons) at any gamma.
    named = {{"GasModel", gas[0]},
             {"Gamma", gas[1]},
             {"Efficiency", gas[2]},
             {"Threshold", gas[3]},
             {"Feedback", gas[4]},
             {"ColdTemperature", gas[5]},
             {"MolecularWeight", Thermometer::kIonised * ((setting::kGamma.usual - 1) / (gas[1] - 1))}};
  }
  if (const std::vector<double> box = hdf5.numbers("Virial", "Box"); !box.empty()) {
    if (box.size() != 4) fail_at(path, "Box");
    named.insert({{"Boundary", static_cast<double>(Boundary::periodic)}, {"BoxSide", box[0]}});
    cosmos = {box[1], box[2], box[3]};
  }
  return named;
}

/// One that a file lacks is from a later module, and has its usual value.
void read_physics(const Hdf5File& hdf5, const std::filesystem::path& path, SavedRun& run) {
  Gravity& gravity = run.physics.gravity;
  const std::map<std::string, double> migrated = from_version_2(hdf5, path, gravity.cosmos);
  if (const std::vector<double> cosmos = hdf5.numbers("Virial", "Cosmos"); cosmos.size() == 3)
    gravity.cosmos = {cosmos[0], cosmos[1], cosmos[2]};
  if (!(gravity.cosmos.hubble >= 0 && is_finite(gravity.cosmos.hubble + gravity.cosmos.matter + gravity.cosmos.lambda)))
    fail_at(path, "Cosmos");
  for (const char* name : {"Gravity", "Softening", "StepSize", "Integrator", "Solver", "Precision", "Accuracy"}) {
    if (hdf5.numbers("Virial", name).empty()) fail_at(path, name);
  }
  for (const SettingDescription* setting : all_settings()) {
    const std::string name = setting->snapshot_attribute();
    if (setting->kind == SettingKind::fields) {
      std::vector<FixedField> fields;
      TomlFields::read(hdf5.text("Virial", name.c_str()), path.string() + ", /Virial/" + name,
                       [&](TomlFields& table) { describe_fields(table, fields); });
      complete_fields(fields, run.units);
      setting->write(run.physics, fields);
    } else if (setting->kind == SettingKind::parts) {
      std::vector<Part> parts;
      std::istringstream lines(hdf5.text("Virial", name.c_str()));
      for (std::string line; std::getline(lines, line);) {
        const std::optional<Part> part = parse_part(line);
        if (!part) fail_at(path, name);
        parts.push_back(*part);
      }
      setting->write(run.physics, parts);
    } else if (const std::vector<double> values =
                   migrated.contains(name) ? std::vector{migrated.at(name)} : hdf5.numbers("Virial", name.c_str());
               !values.empty()) {
      if (values.size() != 1 || !setting->allows(values[0])) fail_at(path, name);
      setting->write(run.physics, values[0]);
    }
  }
  if (gravity.has_gas() || run.physics.relativity) gravity.physical_units = physical_units_of(run.units, gravity);
}

void write_physics(Hdf5File& hdf5, const Physics& physics) {
  for (const SettingDescription* setting : all_settings()) {
    const std::string name = setting->snapshot_attribute();
    SettingValue value = setting->read(physics);
    std::string text;
    if (auto* fields = std::get_if<std::vector<FixedField>>(&value)) {
      if (!fields->empty()) text = TomlFields::write([&](TomlFields& table) { describe_fields(table, *fields); });
    } else if (const auto* parts = std::get_if<std::vector<Part>>(&value)) {
      for (const Part& part : *parts) text += part.text() + '\n';
    } else {
      hdf5.set("Virial", name.c_str(), std::array{std::get<double>(value)},
               setting->kind == SettingKind::number ? H5T_NATIVE_DOUBLE : H5T_NATIVE_INT32);
    }
    if (!text.empty()) hdf5.set_text("Virial", name.c_str(), text);
  }
  if (const Cosmos& cosmos = physics.gravity.cosmos; cosmos != Cosmos())
    hdf5.set("Virial", "Cosmos", std::array{cosmos.hubble, cosmos.matter, cosmos.lambda}, H5T_NATIVE_DOUBLE);
}

/// An attribute holds 64 kB, so longer text is a dataset of that name.
void write_lines(Hdf5File& hdf5, const std::string& name, const std::string& text) {
  constexpr std::size_t kLongestAttribute = 60'000;
  if (text.size() <= kLongestAttribute) return hdf5.set_text("Virial", name.c_str(), text);
  hdf5.write("Virial/" + name, H5T_NATIVE_UINT8, text.data(), text.size(), 1);
}

std::istringstream read_lines(const Hdf5File& hdf5, const std::string& name) {
  if (!hdf5.has("Virial") || !hdf5.has("Virial/" + name)) return std::istringstream(hdf5.text("Virial", name.c_str()));
  std::string text(hdf5.count("Virial/" + name), '\0');
  hdf5.read("Virial/" + name, H5T_NATIVE_UINT8, text.data(), text.size());
  return std::istringstream(text);
}

}  // namespace

SavedRun read_settings(const Hdf5File& hdf5, const std::filesystem::path& path) {
  const double version = hdf5.number("Virial", "FormatVersion").value_or(0);
  if (version != 1 && version != 2 && version != kFormatVersion) {
    fail_in(path, fmt::format("its format version is {}, but this Virial reads up to {}", version, kFormatVersion));
  }
  SavedRun run;
  for_each_of_frame(run, [&]<class T>(const char* name, T& value) {
    const std::vector<double> values = hdf5.numbers("Virial", name);
    if (values.size() != kNumbersIn<T> || !std::ranges::all_of(values, [](double x) { return is_finite(x); }))
      fail_at(path, name);
    if constexpr (std::is_same_v<T, Vec3>) {
      value = {values[0], values[1], values[2]};
    } else {
      value = values[0];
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
  run.units.epoch = hdf5.number("Virial", "Epoch");
  if (!is_finite(run.units.epoch.value_or(0))) fail_at(path, "Epoch");
  read_physics(hdf5, path, run);
  if (hdf5.has("Virial/Borders")) {
    run.splitters.resize(hdf5.count("Virial/Borders"));
    hdf5.read("Virial/Borders", H5T_NATIVE_UINT64, run.splitters.data(), run.splitters.size());
  }
  if (hdf5.has("Virial/Sequel")) {
    run.pending_events.resize(hdf5.count("Virial/Sequel"));
    hdf5.read("Virial/Sequel", H5T_NATIVE_UINT8, run.pending_events.data(), run.pending_events.size());
  }
  return run;
}

/// A line for each name, globe, figure or texture, after the body's place in the run and a blank.
void read_names(const Hdf5File& hdf5, const std::filesystem::path& path, BodyFile& file) {
  Bodies& bodies = file.bodies;
  std::istringstream lines = read_lines(hdf5, "Names");
  std::size_t body = 0;
  for (std::string name; lines >> body && std::getline(lines.ignore(), name);) {
    if (body < bodies.whole_size()) bodies.names.insert_or_assign(bodies.names.end(), body, shorten_name(name));
  }
  lines = read_lines(hdf5, "Globes");
  Globe globe;
  for (std::size_t kind = 0; lines >> body >> globe.radius >> kind;) {
    globe.kind = static_cast<BodyKind>(kind);
    const bool is_in_order = bodies.globes.empty() || body > std::prev(bodies.globes.end())->first;
    if (is_in_order && body < bodies.whole_size() && globe.radius >= 0 && kind < names_of(globe.kind).size())
      bodies.globes[body] = globe;
  }
  lines = read_lines(hdf5, "Figures");
  for (Figure figure; lines >> body >> figure.flattening >> figure.j2 >> figure.pole.x >> figure.pole.y >>
                      figure.pole.z >> figure.day;) {
    if (bodies.globes.contains(body)) bodies.globes[body].figure = figure;
  }
  lines = read_lines(hdf5, "Textures");
  for (std::string name; lines >> body && std::getline(lines.ignore(), name);) {
    if (!bodies.globes.contains(body)) continue;
    const std::filesystem::path picture = (folder_of(path) / name).lexically_normal();
    if (std::error_code error; std::filesystem::is_regular_file(picture, error)) {
      bodies.globes[body].texture = picture.string();
    } else {
      file.notes.push_back(
          fmt::format("there is no picture {}, so body {} gets an invented surface", picture.string(), body + 1));
    }
  }
}

void write_settings(Hdf5File& hdf5, const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  hdf5.add_group("Virial");
  hdf5.set("Virial", "FormatVersion", std::array<double, 1>{kFormatVersion}, H5T_NATIVE_INT32);
  for_each_of_frame(run, [&]<class T>(const char* name, const T& value) {
    hdf5.set("Virial", name, std::bit_cast<std::array<double, kNumbersIn<T>>>(value), H5T_NATIVE_DOUBLE);
  });
  write_physics(hdf5, run.physics);
  hdf5.set("Virial", "Steps", std::array{static_cast<double>(run.steps)}, H5T_NATIVE_UINT64);
  hdf5.set("Virial", "RunId", std::array{static_cast<double>(run.id)}, H5T_NATIVE_UINT64);
  hdf5.set_text("Virial", "LengthUnit", run.units.length);
  hdf5.set_text("Virial", "TimeUnit", run.units.time);
  hdf5.set_text("Virial", "MassUnit", run.units.mass);
  if (const CosmicFactors& cosmic = run.units.cosmic; cosmic != CosmicFactors())
    hdf5.set("Virial", "CosmicFactors", std::array{cosmic.hubble, cosmic.length, cosmic.speed}, H5T_NATIVE_DOUBLE);
  if (run.units.epoch) hdf5.set("Virial", "Epoch", std::array{*run.units.epoch}, H5T_NATIVE_DOUBLE);
  std::string names;
  for (const auto& [body, name] : bodies.names) names += fmt::format("{} {}\n", body, name);
  write_lines(hdf5, "Names", names);
  std::string globes;
  std::string figures;
  std::string textures;
  for (const auto& [body, globe] : bodies.globes) {
    globes += fmt::format("{} {} {}\n", body, globe.radius, static_cast<int>(globe.kind));
    if (const auto& [flattening, j2, pole, day] = globe.figure; globe.figure != Figure())
      figures += fmt::format("{} {} {} {} {} {} {}\n", body, flattening, j2, pole.x, pole.y, pole.z, day);
    if (!globe.texture.empty()) textures += fmt::format("{} {}\n", body, name_from(folder_of(path), globe.texture));
  }
  if (!textures.empty()) write_lines(hdf5, "Textures", textures);
  if (!figures.empty()) write_lines(hdf5, "Figures", figures);
  if (!globes.empty()) write_lines(hdf5, "Globes", globes);
  if (bodies.is_domain())
    hdf5.write("Virial/Borders", H5T_NATIVE_UINT64, run.splitters.data(), run.splitters.size(), 1);
  if (!run.pending_events.empty())
    hdf5.write("Virial/Sequel", H5T_NATIVE_UINT8, run.pending_events.data(), run.pending_events.size(), 1);
}

}  // namespace virial
