#include "sim/io/hdf5_snapshot.hpp"

#include <fmt/format.h>

#include <numeric>
#include <set>
#include <utility>

#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/io/hdf5_conventions.hpp"
#include "sim/io/hdf5_settings.hpp"
#include "sim/io/snapshot_parts.hpp"

namespace virial {
namespace {

constexpr std::size_t kMostTypes = 32;

int parts_of(const Hdf5File& hdf5) {
  const double stated = hdf5.number("Header", "NumFilesPerSnapshot").value_or(1);
  return stated > 1 ? static_cast<int>(std::min(stated, 1e9)) : 1;
}

double total_of(const Hdf5File& hdf5) {
  const std::vector<double> low = hdf5.numbers("Header", "NumPart_Total");
  const std::vector<double> high = hdf5.numbers("Header", "NumPart_Total_HighWord");
  return std::reduce(low.begin(), low.end()) + 0x1p32 * std::reduce(high.begin(), high.end());
}

/// The first of these that the group has, or else the first.
std::string dataset_in(const Hdf5File& hdf5, const std::string& group, std::initializer_list<const char*> names) {
  const auto* found = std::ranges::find_if(names, [&](const char* name) { return hdf5.has(group + name); });
  return group + *(found != names.end() ? found : names.begin());
}

/// What is gathered from the parts besides the bodies.
struct Extras {
  std::vector<std::uint64_t> places;  // that the bodies of our own files had in the run
  std::set<std::size_t> massless_types;
};

/// Of one type's bodies. Other codes' smoothing lengths belong to other kernels, and their birth times to other clocks.
void read_gas(const Hdf5File& hdf5, const std::string& group, std::size_t first, std::size_t count, Bodies& bodies) {
  const auto read = [&]<class T>(std::initializer_list<const char*> names, T GasState::*member) {
    const hid_t number_type = std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
    const std::size_t numbers = count * sizeof(T) / H5Tget_size(number_type);
    const std::string dataset = dataset_in(hdf5, group, names);
    if (!hdf5.has(dataset) || hdf5.count(dataset) != numbers) return false;
    std::vector<T> values(count);
    hdf5.read(dataset, number_type, values.data(), numbers);
    bodies.gas.resize(bodies.size());
    for (std::size_t i = 0; i < count; ++i) bodies.gas[first + i].*member = values[i];
    return true;
  };
  if (bodies.type[first] == BodyType::star && hdf5.has("Virial")) read({"StellarFormationTime"}, &GasState::birth);
  if (bodies.type[first] != BodyType::gas || !read({"InternalEnergy", "InternalEnergies"}, &GasState::energy) ||
      !read({"VirialGasMemory"}, &GasState::memory))
    return;
  read({"SmoothingLength"}, &GasState::smoothing);
  read({"Density"}, &GasState::density);
}

/// Appends one file's bodies.
void read_part(const Hdf5File& hdf5, const std::filesystem::path& path, Bodies& bodies, Extras& extras) {
  const std::vector<double> table = hdf5.numbers("Header", "MassTable");
  std::array<std::size_t, kMostTypes + 1> firsts{bodies.size()};
  for (std::size_t type = 0; type < kMostTypes; ++type) {
    const std::string group = fmt::format("PartType{}", type);
    const std::string coordinates = group + "/Coordinates";
    firsts.at(type + 1) =
        firsts.at(type) + (hdf5.has(group) && hdf5.has(coordinates) ? hdf5.count(coordinates) / 3 : 0);
    require_readable(path, firsts.at(type + 1));
  }
  bodies.resize(firsts.back());
  for (std::size_t type = 0; type < kMostTypes; ++type) {
    const std::string group = fmt::format("PartType{}/", type);
    const std::size_t first = firsts.at(type);
    const std::size_t count = firsts.at(type + 1) - first;
    if (count == 0) continue;
    std::fill_n(&bodies.type[first], count, type_numbered(type));
    hdf5.read(group + "Coordinates", H5T_NATIVE_DOUBLE, &bodies.position[first], 3 * count);
    hdf5.read(dataset_in(hdf5, group, {"Velocities", "Velocity"}), H5T_NATIVE_DOUBLE, &bodies.velocity[first],
              3 * count);
    if (hdf5.has(group + "ParticleIDs")) hdf5.read(group + "ParticleIDs", H5T_NATIVE_UINT64, &bodies.id[first], count);
    // SWIFT's black holes have both of the first two, and EAGLE uses the third.
    const std::string masses =
        dataset_in(hdf5, group, {hdf5.has(group + "DynamicalMasses") ? "DynamicalMasses" : "Masses", "Mass"});
    if (hdf5.has(masses) || table.size() <= type) {
      hdf5.read(masses, H5T_NATIVE_DOUBLE, &bodies.mass[first], count);
    } else {
      std::fill_n(&bodies.mass[first], count, table[type]);
      if (table[type] == 0) extras.massless_types.insert(type);
    }
    if (const std::string own = dataset_in(hdf5, group, {"Softenings", "Softening"});
        hdf5.has(own) && hdf5.count(own) == count) {
      bodies.softening.resize(bodies.size(), kNoSoftening);
      hdf5.read(own, H5T_NATIVE_DOUBLE, &bodies.softening[first], count);
    }
    read_gas(hdf5, group, first, count, bodies);
    if (hdf5.has(group + "VirialLineage")) {
      bodies.lineage.resize(bodies.size());
      hdf5.read(group + "VirialLineage", H5T_NATIVE_UINT8, &bodies.lineage[first], 2 * count);
    }
    if (!hdf5.has(group + "VirialIndex")) continue;
    resize_large(extras.places, bodies.size());
    hdf5.read(group + "VirialIndex", H5T_NATIVE_UINT64, &extras.places[first], count);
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
  scatter(bodies.softening);
  scatter(bodies.gas);
  return true;
}

}  // namespace

BodyFile read_hdf5(const std::filesystem::path& path) {
  const Hdf5File hdf5(path, Hdf5File::Mode::read, path);
  if (!hdf5.has("Header")) fail_in(path, "this HDF5 file is not a Gadget, AREPO or SWIFT snapshot: it has no /Header");
  BodyFile file{.format = "HDF5"};
  if (hdf5.has("Virial")) file.saved = read_settings(hdf5, path);
  file.bodies.time = hdf5.number("Header", "Time").value_or(0);

  Extras extras;
  const int parts = parts_of(hdf5);
  for (int part = 0; part < parts; ++part) {
    const std::filesystem::path name = parts > 1 ? part_of_snapshot(path, part, parts) : path;
    file.parts.push_back(name);
    read_part(Hdf5File(name, Hdf5File::Mode::read, name), name, file.bodies, extras);
  }
  if (restore_order(file.bodies, extras.places)) read_names(hdf5, file.bodies);
  check_bodies(path, file);
  compare_with_total(total_of(hdf5), file);
  for (const std::size_t type : extras.massless_types) {
    file.notes.push_back(
        fmt::format("PartType{} has neither Masses nor an entry in the mass table, so its bodies are massless", type));
  }
  if (file.saved) {
    file.units = file.saved->units;
    const Gravity& gravity = file.saved->physics.gravity;
    file.gravity = gravity.constant;
    file.box = gravity.box;
    file.cosmos = gravity.cosmos;
    file.cosmological = gravity.expands();
    file.scale_factor = gravity.expands() ? file.bodies.time : 0;
  } else {
    read_conventions(hdf5, file);
  }
  return file;
}

int count_hdf5_parts(const std::filesystem::path& path) { return parts_of(Hdf5File(path, Hdf5File::Mode::read, path)); }

std::string read_hdf5_sequel(const std::filesystem::path& path) {
  const Hdf5File hdf5(path, Hdf5File::Mode::read, path);
  return hdf5.has("Virial") ? read_settings(hdf5, path).sequel : "";
}

}  // namespace virial
