#include "sim/io/hdf5_snapshot.hpp"

#include <fmt/format.h>

#include <bit>
#include <numeric>
#include <utility>

#include "sim/core/large_vector.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/random.hpp"
#include "sim/core/shares.hpp"
#include "sim/io/hdf5_columns.hpp"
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
  std::vector<std::uint64_t> places_in_part;
  unsigned massless_types = 0;  // a bit for each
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
  if (bodies.type[first] == BodyType::star && has_own_births(hdf5, group))
    read({"StellarFormationTime"}, &GasState::birth);
  if (bodies.type[first] != BodyType::gas ||
      !read({"VirialEnergy", "InternalEnergy", "InternalEnergies"}, &GasState::energy) ||
      !read({"VirialGasMemory"}, &GasState::memory))
    return;
  read({"SmoothingLength"}, &GasState::smoothing);
  read({"Density"}, &GasState::density);
}

/// Where each type's bodies begin among a file's, and after them their number.
std::array<std::size_t, kMostTypes + 1> firsts_of_types(const Hdf5File& hdf5) {
  std::array<std::size_t, kMostTypes + 1> firsts{};
  for (std::size_t type = 0; type < kMostTypes; ++type) {
    const std::string group = fmt::format("PartType{}", type);
    const std::string coordinates = group + "/Coordinates";
    firsts.at(type + 1) =
        firsts.at(type) + (hdf5.has(group) && hdf5.has(coordinates) ? hdf5.count(coordinates) / 3 : 0);
  }
  return firsts;
}

/// Some of a type's `all` bodies, to their places from `first` on.
void read_type(const Hdf5File& hdf5, std::size_t type, std::size_t all, const Stretch& some, std::size_t first,
               Bodies& bodies, Extras& extras) {
  const std::string group = fmt::format("PartType{}/", type);
  const auto read = [&]<class T>(const std::string& dataset, hid_t number_type, std::vector<T>& values,
                                 const T& usual = {}) {
    const std::size_t width = sizeof(T) / H5Tget_size(number_type);
    values.resize(bodies.size(), usual);
    hdf5.read(dataset, number_type, &values[first], width * all, {width * some.first, width * some.end});
  };
  std::fill_n(&bodies.type[first], some.size(), type_numbered(type));
  read(group + "Coordinates", H5T_NATIVE_DOUBLE, bodies.position);
  read(dataset_in(hdf5, group, {"Velocities", "Velocity"}), H5T_NATIVE_DOUBLE, bodies.velocity);
  if (hdf5.has(group + "ParticleIDs")) read(group + "ParticleIDs", H5T_NATIVE_UINT64, bodies.id);
  // SWIFT's black holes have both of the first two, and EAGLE uses the third.
  const std::string masses =
      dataset_in(hdf5, group, {hdf5.has(group + "DynamicalMasses") ? "DynamicalMasses" : "Masses", "Mass"});
  if (const std::vector<double> table = hdf5.numbers("Header", "MassTable"); hdf5.has(masses) || table.size() <= type) {
    read(masses, H5T_NATIVE_DOUBLE, bodies.mass);
  } else {
    std::fill_n(&bodies.mass[first], some.size(), table[type]);
    if (table[type] == 0) extras.massless_types |= 1U << type;
  }
  if (const std::string own = dataset_in(hdf5, group, {"Softenings", "Softening"});
      hdf5.has(own) && hdf5.count(own) == all)
    read(own, H5T_NATIVE_DOUBLE, bodies.softening, kNoSoftening);
  if (!bodies.is_domain()) read_gas(hdf5, group, first, all, bodies);
  if (hdf5.has(group + "VirialLineage")) read(group + "VirialLineage", H5T_NATIVE_UINT8, bodies.lineage);
  if (hdf5.has(group + "VirialIndex")) {
    resize_large(extras.places, bodies.size());
    read(group + "VirialIndex", H5T_NATIVE_UINT64, extras.places);
  }
  if (bodies.is_domain() && hdf5.has(group + "VirialIndexInPart"))
    read(group + "VirialIndexInPart", H5T_NATIVE_UINT64, extras.places_in_part);
}

/// Of the snapshot's bodies, counted from part to part, this one has `held`, and `own` are wanted.
void read_part(const Hdf5File& hdf5, const Stretch& held, const Stretch& own, BodyFile& file, Extras& extras) {
  const auto firsts = firsts_of_types(hdf5);
  for (std::size_t type = 0; type < kMostTypes; ++type) {
    const Stretch all{held.first + firsts.at(type), held.first + firsts.at(type + 1)};
    if (own.within(all).size() == 0) continue;
    read_type(hdf5, type, all.size(), own.within(all), all.within(own).first, file.bodies, extras);
    read_columns(hdf5, type, all.size(), own.within(all), all.within(own).first, file);
  }
}

/// Lists them in `file.parts`, and their columns in its bodies. Returns where each one's bodies begin, and after them
/// their number.
std::vector<std::size_t> survey_parts(const Hdf5File& hdf5, const std::filesystem::path& path, BodyFile& file) {
  const int parts = parts_of(hdf5);
  std::vector<std::size_t> firsts{0};
  for (int part = 0; part < parts; ++part) {
    const std::filesystem::path& name = file.parts.emplace_back(parts > 1 ? part_of_snapshot(path, part, parts) : path);
    const Hdf5File other(name, Hdf5File::Mode::read, name);
    const auto types = firsts_of_types(other);
    firsts.push_back(firsts.back() + types.back());
    for (std::size_t type = 0; type < kMostTypes; ++type) {
      if (const std::size_t count = types.at(type + 1) - types.at(type); count > 0)
        survey_columns(other, type, count, file.bodies.columns);
    }
    if (other.text("Virial", "Stamp") != hdf5.text("Virial", "Stamp"))
      fail_in(name, fmt::format("it is not a part of the same snapshot as {}; a save that was killed leaves the "
                                "earlier one in a folder like replaced-001",
                                path.string()));
  }
  if (firsts.back() > kMaxBodiesOnRanks) require_readable(path, firsts.back());
  return firsts;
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
  std::vector<std::size_t> rows(places.size());
  parallel_for(rows.size(), kLightWork, [&](std::size_t i) { rows[places[i]] = i; });
  keep_rows(bodies, rows);
  return true;
}

/// The same for a share, whose bodies stay where they are. A sum of hashes tells whether each place comes once.
bool restore_places(Bodies& bodies, const std::vector<std::uint64_t>& places) {
  if (bodies.ranks().all_reduce_or(places.size() != bodies.size())) return false;
  std::uint64_t difference = 0;
  for (std::size_t i = 0; i < places.size(); ++i)
    difference += Random(places[i]).bits() - Random(bodies.place_of(i)).bits();
  if (bodies.ranks().all_reduce(difference) != 0) return false;
  std::ranges::copy(places, bodies.domain.place.begin());
  return true;
}

}  // namespace

BodyFile read_hdf5(const std::filesystem::path& path, const Ranks& ranks) {
  const Hdf5File hdf5(path, Hdf5File::Mode::read, path);
  if (!hdf5.has("Header")) fail_in(path, "this HDF5 file is not a Gadget, AREPO or SWIFT snapshot: it has no /Header");
  BodyFile file{.format = "HDF5"};
  if (hdf5.has("Virial")) file.saved = read_settings(hdf5, path);
  const std::vector<std::size_t> firsts = survey_parts(hdf5, path, file);
  const bool has_own_part = file.saved && ranks.are_several() && file.parts.size() == ranks.count;
  const Stretch own =
      has_own_part ? Stretch{firsts[ranks.own], firsts[ranks.own + 1]} : ranks.own_stretch(firsts.back());
  HostColumns columns = std::move(file.bodies.columns);
  std::size_t column_bytes = 0;
  for (const HostColumn& column : columns) column_bytes += 4 * column.about.words();
  require_readable(path, own.size(), ranks, column_bytes);
  file.bodies = start_domain(firsts.back(), ranks, own);
  file.bodies.columns = std::move(columns);
  file.bodies.resize(own.size());
  file.bodies.time = hdf5.number("Header", "Time").value_or(0);

  Extras extras;
  for (std::size_t part = 0; part < file.parts.size(); ++part) {
    const Stretch held{firsts[part], firsts[part + 1]};
    if (own.within(held).size() > 0)
      read_part(Hdf5File(file.parts[part], Hdf5File::Mode::read, file.parts[part]), held, own, file, extras);
  }
  if (ranks.are_several() ? restore_places(file.bodies, extras.places) : restore_order(file.bodies, extras.places))
    read_names(hdf5, path, file);
  level_domains(file.bodies);
  if (ranks.all_reduce_or(!has_own_part || !restore_order(file.bodies, extras.places_in_part)) && file.saved)
    file.saved->splitters.clear();
  check_bodies(path, file);
  compare_with_total(total_of(hdf5), file);
  for (unsigned types = ranks.all_reduce(extras.massless_types, std::bit_or()); types != 0; types &= types - 1) {
    file.notes.push_back(
        fmt::format("PartType{} has neither Masses nor an entry in the mass table, so its bodies are massless",
                    std::countr_zero(types)));
  }
  if (file.saved) {
    adopt_run(file, SavedRun(*file.saved));
    file.resumes_exactly = true;
  } else {
    read_conventions(hdf5, file);
  }
  return file;
}

int count_hdf5_parts(const std::filesystem::path& path) { return parts_of(Hdf5File(path, Hdf5File::Mode::read, path)); }

std::optional<SavedRun> read_hdf5_run(const std::filesystem::path& path) {
  const Hdf5File hdf5(path, Hdf5File::Mode::read, path);
  return hdf5.has("Virial") ? std::optional(read_settings(hdf5, path)) : std::nullopt;
}

}  // namespace virial
