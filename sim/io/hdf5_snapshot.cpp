#include "sim/io/hdf5_snapshot.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

#include "common/output_file.hpp"
#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/io/gadget.hpp"
#include "sim/io/hdf5_file.hpp"

namespace virial {
namespace {

constexpr int kFormatVersion = 2;
constexpr int kMostTypes = 7;  // SWIFT's seventh is neutrinos
constexpr double kGravityInCgs = 6.6743e-8;
constexpr double kSunInGrams = 1.989e33;
constexpr double kKiloparsecInCm = 3.085678e21;

std::string group_of(int type) { return fmt::format("PartType{}", type); }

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

SavedRun read_settings(const Hdf5File& hdf5, const std::filesystem::path& path) {
  if (const double version = hdf5.number("Virial", "FormatVersion").value_or(0);
      version != 1 && version != kFormatVersion) {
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
  run.units = {hdf5.text("Virial", "LengthUnit"), hdf5.text("Virial", "TimeUnit"), hdf5.text("Virial", "MassUnit")};
  if (hdf5.has("Virial/Sequel")) {
    constexpr std::size_t kLongest = 32'000'000;
    run.sequel.resize(std::min(hdf5.count("Virial/Sequel"), kLongest));
    hdf5.read("Virial/Sequel", H5T_NATIVE_UINT8, run.sequel.data(), run.sequel.size());
  }
  return run;
}

/// A line for each name, after the body's place in the run and a blank.
std::string names_as_text(const Bodies& bodies) {
  std::string text;
  for (const auto& [body, name] : bodies.names) text += fmt::format("{} {}\n", body, name);
  return text;
}

void read_names(const std::string& text, Bodies& bodies) {
  std::istringstream lines(text);
  std::size_t body = 0;
  for (std::string name; lines >> body && std::getline(lines.ignore(), name) && bodies.names.size() < kMostNames;) {
    if (body < bodies.size()) bodies.names[body] = shorten_name(name);
  }
}

/// Appends one file's bodies, and for our own files the places that they had in the run.
void read_part(const Hdf5File& hdf5, const std::filesystem::path& path, Bodies& bodies,
               std::vector<std::uint64_t>& places) {
  const std::vector<double> table = hdf5.numbers("Header", "MassTable");
  std::array<std::size_t, kMostTypes + 1> firsts{bodies.size()};
  for (int type = 0; type < kMostTypes; ++type) {
    const std::string coordinates = group_of(type) + "/Coordinates";
    const std::size_t count = hdf5.has(group_of(type)) && hdf5.has(coordinates) ? hdf5.count(coordinates) / 3 : 0;
    firsts.at(type + 1) = firsts.at(type) + count;
    require_readable(path, firsts.at(type + 1));
  }
  bodies.resize(firsts.back());
  for (int type = 0; type < kMostTypes; ++type) {
    const std::string group = group_of(type) + "/";
    const std::size_t first = firsts.at(type);
    const std::size_t count = firsts.at(type + 1) - first;
    if (count == 0) continue;
    std::fill_n(&bodies.type[first], count, type < kBodyTypes ? static_cast<BodyType>(type) : BodyType::halo);
    hdf5.read(group + "Coordinates", H5T_NATIVE_DOUBLE, &bodies.position[first], 3 * count);
    hdf5.read(group + "Velocities", H5T_NATIVE_DOUBLE, &bodies.velocity[first], 3 * count);
    if (hdf5.has(group + "ParticleIDs")) hdf5.read(group + "ParticleIDs", H5T_NATIVE_UINT64, &bodies.id[first], count);
    const char* mass_name = hdf5.has(group + "DynamicalMasses") ? "DynamicalMasses" : "Masses";  // SWIFT's black holes
    const std::string masses = group + mass_name;
    if (hdf5.has(masses) || std::cmp_less_equal(table.size(), type)) {
      hdf5.read(masses, H5T_NATIVE_DOUBLE, &bodies.mass[first], count);
    } else {
      std::fill_n(&bodies.mass[first], count, table[type]);
    }
    if (hdf5.has(group + "VirialLineage")) {
      bodies.lineage.resize(bodies.size());
      hdf5.read(group + "VirialLineage", H5T_NATIVE_UINT8, &bodies.lineage[first], 2 * count);
    }
    if (!hdf5.has(group + "VirialIndex")) continue;
    resize_large(places, bodies.size());
    hdf5.read(group + "VirialIndex", H5T_NATIVE_UINT64, &places[first], count);
  }
}

/// Groups sort the bodies by type, but sums are only repeatable in the run's own order.
bool restore_order(Bodies& bodies, const std::vector<std::uint64_t>& places) {
  if (places.size() != bodies.size()) return false;
  std::vector<bool> taken(bodies.size());
  for (const std::uint64_t place : places) {
    if (place >= taken.size() || taken[place]) return false;  // another program has cut bodies out
    taken[place] = true;
  }
  if (std::ranges::is_sorted(places)) return true;
  const auto scatter = [&](auto& values) {
    const auto by_type = std::exchange(values, {});
    resize_large(values, by_type.size());
    parallel_for(by_type.size(), kLightWork, [&](std::size_t i) { values[places[i]] = by_type[i]; });
  };
  scatter(bodies.id);
  scatter(bodies.type);
  scatter(bodies.mass);
  scatter(bodies.position);
  scatter(bodies.velocity);
  scatter(bodies.lineage);
  return true;
}

/// Of the commonest type, by Gadget-4's or AREPO's parameters, which are Plummer-equivalent lengths.
std::optional<double> read_softening(const Hdf5File& hdf5, const Bodies& bodies) {
  std::array<std::size_t, kBodyTypes> counts{};
  for (const BodyType type : bodies.type) ++counts.at(static_cast<std::size_t>(type));
  const auto commonest = std::ranges::max_element(counts) - counts.begin();
  for (const char* kind : {"Class", "Type"}) {
    const auto group = hdf5.number("Parameters", fmt::format("Softening{}OfPartType{}", kind, commonest).c_str());
    if (!group) continue;
    const auto length = hdf5.number("Parameters", fmt::format("SofteningComoving{}{}", kind, *group).c_str());
    if (length && *length > 0 && is_finite(*length)) return length;
  }
  return std::nullopt;
}

bool read_units(const Hdf5File& hdf5, BodyFile& file) {
  const auto unit = [&](const char* name) {
    return hdf5.number("Parameters", name).value_or(hdf5.number("Header", name).value_or(0));
  };
  const double length = hdf5.number("Units", "Unit length in cgs (U_L)").value_or(unit("UnitLength_in_cm"));
  const double mass = hdf5.number("Units", "Unit mass in cgs (U_M)").value_or(unit("UnitMass_in_g"));
  const double time =
      hdf5.number("Units", "Unit time in cgs (U_t)").value_or(length / unit("UnitVelocity_in_cm_per_s"));
  const double internal = unit("GravityConstantInternal");
  const double gravity = internal > 0 ? internal : kGravityInCgs * mass * time * time / (length * length * length);
  if (!(gravity > 0) || !is_finite(gravity)) return false;
  file.gravity = gravity;
  if (std::abs(length / kKiloparsecInCm - 1) < 1e-3) file.units.length = "kpc";
  if (std::abs(time * 1e5 / kKiloparsecInCm - 1) < 1e-3) file.units.time = "kpc s/km";
  if (std::abs(mass / kSunInGrams - 1) < 1e-2) file.units.mass = "Msun";
  if (std::abs(1e-10 * mass / kSunInGrams - 1) < 1e-2) file.units.mass = "1e10 Msun";
  return true;
}

}  // namespace

BodyFile read_hdf5(const std::filesystem::path& path) {
  const Hdf5File hdf5(path, Hdf5File::Mode::read, path);
  if (!hdf5.has("Header")) fail_in(path, "this HDF5 file is not a Gadget, AREPO or SWIFT snapshot: it has no /Header");
  BodyFile file{.format = "HDF5"};
  if (hdf5.has("Virial")) file.saved = read_settings(hdf5, path);
  file.bodies.time = hdf5.number("Header", "Time").value_or(0);
  file.cosmological = hdf5.number("Header", "Redshift") > 0 && file.bodies.time > 0;

  std::vector<std::uint64_t> places;
  const double stated_parts = hdf5.number("Header", "NumFilesPerSnapshot").value_or(1);
  const int parts = stated_parts > 1 ? static_cast<int>(std::min(stated_parts, 1e9)) : 1;
  for (int part = 0; part < parts; ++part) {
    const std::filesystem::path name = parts > 1 ? part_of_snapshot(path, part, parts) : path;
    file.parts.push_back(name);
    read_part(Hdf5File(name, Hdf5File::Mode::read, name), name, file.bodies, places);
  }
  if (restore_order(file.bodies, places)) read_names(hdf5.text("Virial", "Names"), file.bodies);
  check_bodies(path, file);
  if (file.saved) {
    file.units = file.saved->units;
    file.gravity = file.saved->physics.gravity.constant;
    return file;
  }
  if (!read_units(hdf5, file)) guess_gadget_units(file);
  file.softening = read_softening(hdf5, file.bodies);
  return file;
}

std::string read_hdf5_sequel(const std::filesystem::path& path) {
  const Hdf5File hdf5(path, Hdf5File::Mode::read, path);
  return hdf5.has("Virial") ? read_settings(hdf5, path).sequel : "";
}

void write_hdf5(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  constexpr std::size_t kBytesPerBody = 74;
  constexpr std::size_t kStructure = 36'000;
  OutputFile output(path);
  output.require_space(kBytesPerBody * bodies.size() + names_as_text(bodies).size() + run.sequel.size() + kStructure);
  Hdf5File hdf5(output.draft(), Hdf5File::Mode::create, path);
  std::array<double, kBodyTypes> counts{};
  for (int type = 0; type < kBodyTypes; ++type) {
    std::vector<std::uint64_t> members;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (bodies.type[i] == static_cast<BodyType>(type)) members.push_back(i);
    }
    counts.at(type) = static_cast<double>(members.size());
    if (members.empty()) continue;
    hdf5.add_group(group_of(type));
    const auto write = [&]<class T>(const char* name, hid_t number_type, const std::vector<T>& values) {
      std::vector<T> chosen(members.size());
      std::ranges::transform(members, chosen.begin(), [&](std::uint64_t i) { return values[i]; });
      hdf5.write(group_of(type) + name, number_type, chosen.data(), chosen.size(),
                 sizeof(T) / H5Tget_size(number_type));
    };
    write("/Coordinates", H5T_NATIVE_DOUBLE, bodies.position);
    write("/Velocities", H5T_NATIVE_DOUBLE, bodies.velocity);
    write("/Masses", H5T_NATIVE_DOUBLE, bodies.mass);
    write("/ParticleIDs", H5T_NATIVE_UINT64, bodies.id);
    if (!bodies.lineage.empty()) write("/VirialLineage", H5T_NATIVE_UINT8, bodies.lineage);
    hdf5.write(group_of(type) + "/VirialIndex", H5T_NATIVE_UINT64, members.data(), members.size(), 1);
  }

  constexpr std::array<double, kBodyTypes> kZeros{};
  hdf5.add_group("Header");
  hdf5.set("Header", "NumPart_ThisFile", counts, H5T_NATIVE_UINT32);
  hdf5.set("Header", "NumPart_Total", counts, H5T_NATIVE_UINT32);
  hdf5.set("Header", "NumPart_Total_HighWord", kZeros, H5T_NATIVE_UINT32);
  hdf5.set("Header", "MassTable", kZeros, H5T_NATIVE_DOUBLE);
  hdf5.set("Header", "NumFilesPerSnapshot", std::array{1.0}, H5T_NATIVE_INT32);
  hdf5.set("Header", "Time", std::array{bodies.time}, H5T_NATIVE_DOUBLE);
  hdf5.set("Header", "HubbleParam", std::array{1.0}, H5T_NATIVE_DOUBLE);
  for (const char* name : {"Redshift", "BoxSize", "Omega0", "OmegaLambda"})
    hdf5.set("Header", name, std::array{0.0}, H5T_NATIVE_DOUBLE);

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
  hdf5.set("Virial", "Steps", std::array{static_cast<double>(run.steps)}, H5T_NATIVE_UINT64);
  hdf5.set_text("Virial", "LengthUnit", run.units.length);
  hdf5.set_text("Virial", "TimeUnit", run.units.time);
  hdf5.set_text("Virial", "MassUnit", run.units.mass);
  hdf5.set_text("Virial", "Names", names_as_text(bodies));
  if (!run.sequel.empty()) hdf5.write("Virial/Sequel", H5T_NATIVE_UINT8, run.sequel.data(), run.sequel.size(), 1);
  hdf5.flush();
  output.commit();
}

}  // namespace virial
