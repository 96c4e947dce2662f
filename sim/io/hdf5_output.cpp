// Each library finds units in another code's places, so a snapshot has them in all: SWIFT's for swiftsimio and pynbody,
// and AREPO's for yt, whose SWIFT reader needs the bodies inside a box. An expanding box has only AREPO's, as the two
// codes mean different things by a velocity.

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/io/hdf5_columns.hpp"
#include "sim/io/hdf5_settings.hpp"
#include "sim/io/hdf5_snapshot.hpp"
#include "sim/io/set_aside.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

/// In centimetres, seconds and grams. A run without units has ones, as in SWIFT.
struct CgsUnits {
  CgsUnits(Units units, const Gravity& gravity)
      : is_comoving(gravity.expands()), thermometer(thermometer_of(gravity, units.physical())) {
    if (units.cosmic.hubble == 0) units.cosmic.hubble = 1;
    if (is_comoving) units.cosmic = {hubble = units.cosmic.hubble};
    energy = std::pow(units.cosmic.speed, -2);
    known = units.are_known();
    if (!known) return;
    // The libraries divide by h, whether or not the run's own units have it.
    length = 100 * hubble * units.size_of(kOfLength).value_or(0);
    time = hubble * units.size_of(kOfTime).value_or(0);
    mass = 1000 * hubble * units.size_of(kOfMass).value_or(0);
  }

  [[nodiscard]] double of(Dimension dimension) const {
    return std::pow(length, dimension.length) * std::pow(time, dimension.time) * std::pow(mass, dimension.mass);
  }

  bool is_comoving;  // then the sizes leave out h and the scale factor
  double hubble = 1;
  bool known = false;
  double length = 1;
  double time = 1;
  double mass = 1;
  double energy = 1;  // takes physical ones to these units, where the speeds are Gadget's of an earlier time
  Thermometer thermometer;
};

void set_scalar(Hdf5File& hdf5, const std::string& place, const char* name, double value) {
  hdf5.set(place, name, std::array{value}, H5T_NATIVE_DOUBLE);
}

void describe_for_swift(Hdf5File& hdf5, const std::string& dataset, Dimension dimension, int kelvins) {
  for (const auto& [symbol, power] : {std::pair("U_L", dimension.length),
                                      {"U_t", dimension.time},
                                      {"U_M", dimension.mass},
                                      {"U_T", kelvins},
                                      {"U_I", 0},
                                      {"a-scale", 0},
                                      {"h-scale", 0}}) {
    hdf5.set_listed(dataset, fmt::format("{} exponent", symbol).c_str(), power);
  }
}

void describe_dataset(Hdf5File& hdf5, const std::string& dataset, Dimension dimension, const CgsUnits& units,
                      int kelvins = 0) {
  if (!units.is_comoving) describe_for_swift(hdf5, dataset, dimension, kelvins);
  set_scalar(hdf5, dataset, "to_cgs", units.of(dimension));
  for (const auto& [name, power] :
       {std::pair("length", dimension.length + dimension.time),
        {"velocity", -dimension.time},
        {"mass", dimension.mass},
        {"h", units.is_comoving ? -dimension.length - dimension.time - dimension.mass : 0}}) {
    set_scalar(hdf5, dataset, fmt::format("{}_scaling", name).c_str(), power);
  }
  set_scalar(hdf5, dataset, "a_scaling",
             !units.is_comoving      ? 0
             : dimension == kOfSpeed ? 0.5
                                     : dimension.length + dimension.time);
}

/// Gives each body the mean density of its cell in a k-d tree.
void estimate_density(const Bodies& bodies, std::span<std::uint64_t> members, std::vector<double>& density) {
  constexpr std::size_t kCellBodies = 32;
  Vec3 side;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(members, {}, [&](std::uint64_t i) { return bodies.position[i][axis]; });
    side[axis] = bodies.position[high][axis] - bodies.position[low][axis];
  }
  if (members.size() <= kCellBodies) {
    double mass = 0;
    for (const std::uint64_t i : members) mass += bodies.mass[i];
    const double mean = mass / (side.x * side.y * side.z);
    for (const std::uint64_t i : members) density[i] = std::isnormal(mean) ? mean : 1;
    return;
  }
  const int axis = side.x >= std::max(side.y, side.z) ? 0 : side.y >= side.z ? 1 : 2;
  std::ranges::nth_element(members, members.begin() + std::ssize(members) / 2, {},
                           [&](std::uint64_t i) { return bodies.position[i][axis]; });
  estimate_density(bodies, members.first(members.size() / 2), density);
  estimate_density(bodies, members.subspan(members.size() / 2), density);
}

/// Under both names, for yt and for the others. yt would take the energies to be in (km/s)^2 whatever the units.
void write_temperatures(Hdf5File& hdf5, const Bodies& bodies, std::span<const std::uint64_t> members,
                        const CgsUnits& units) {
  std::vector<double> kelvins(members.size());
  const Materials materials(bodies);
  std::ranges::transform(members, kelvins.begin(), [&](std::uint64_t i) {
    return bodies.gas[i].energy > 0 ? materials.kelvins_of(i, units.thermometer) : 0;
  });
  for (const char* name : {"PartType0/Temperature", "PartType0/Temperatures"}) {
    hdf5.write(name, H5T_NATIVE_DOUBLE, kelvins.data(), kelvins.size(), 1);
    describe_dataset(hdf5, name, {}, units, 1);
  }
}

/// Returns how many there are.
std::size_t write_type(Hdf5File& hdf5, const Bodies& bodies, int type, const CgsUnits& units) {
  std::vector<std::uint64_t> members;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (bodies.type[i] == static_cast<BodyType>(type)) members.push_back(i);
  }
  if (members.empty()) return 0;
  const std::string group = fmt::format("PartType{}", type);
  hdf5.add_group(group);
  const auto write = [&]<class T>(const char* name, hid_t number_type, const std::vector<T>& values,
                                  Dimension dimension) {
    std::vector<T> chosen(members.size());
    std::ranges::transform(members, chosen.begin(), [&](std::uint64_t i) { return values[i]; });
    hdf5.write(group + name, number_type, chosen.data(), chosen.size(), sizeof(T) / H5Tget_size(number_type));
    describe_dataset(hdf5, group + name, dimension, units);
  };
  write("/Coordinates", H5T_NATIVE_DOUBLE, bodies.position, kOfLength);
  write("/Velocities", H5T_NATIVE_DOUBLE, bodies.velocity, kOfSpeed);
  write("/Masses", H5T_NATIVE_DOUBLE, bodies.mass, kOfMass);
  write("/ParticleIDs", H5T_NATIVE_UINT64, bodies.id, {});
  if (!bodies.softening.empty()) write("/Softenings", H5T_NATIVE_DOUBLE, bodies.softening, kOfLength);
  if (!bodies.lineage.empty()) write("/VirialLineage", H5T_NATIVE_UINT8, bodies.lineage, {});
  const std::string index = group + (bodies.is_domain() ? "/VirialIndexInPart" : "/VirialIndex");
  hdf5.write(index, H5T_NATIVE_UINT64, members.data(), members.size(), 1);
  describe_dataset(hdf5, index, {}, units);
  if (bodies.is_domain()) write("/VirialIndex", H5T_NATIVE_UINT32, bodies.domain.place, {});
  const auto write_gas = [&]<class T>(const char* name, T GasState::*member, Dimension dimension) {
    std::vector<T> values(bodies.size());
    std::ranges::transform(bodies.gas, values.begin(), member);
    write(name, std::is_same_v<T, double> ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT, values, dimension);
  };
  if (type == static_cast<int>(BodyType::star) && std::ranges::any_of(bodies.gas, &GasState::is_new_star)) {
    for (const char* name : {"/StellarFormationTime", "/tform"}) write_gas(name, &GasState::birth, kOfTime);
  }
  const bool has_energies = type == 0 && !bodies.gas.empty();
  if (has_energies)
    write_gas(units.energy == 1 ? "/InternalEnergy" : "/VirialEnergy", &GasState::energy, kOfSquaredSpeed);
  if (has_energies && units.energy != 1) {
    std::vector<double> energies(bodies.size());
    std::ranges::transform(bodies.gas, energies.begin(),
                           [&](const GasState& gas) { return units.energy * gas.energy; });
    write("/InternalEnergy", H5T_NATIVE_DOUBLE, energies, kOfSquaredSpeed);
  }
  if (has_energies && units.known) write_temperatures(hdf5, bodies, members, units);
  if (has_energies && std::ranges::any_of(bodies.gas, [](const GasState& gas) { return gas.smoothing > 0; })) {
    write_gas("/SmoothingLength", &GasState::smoothing, kOfLength);
    for (const char* name : {"/Density", "/Densities"}) write_gas(name, &GasState::density, {-3, 0, 1});
    write_gas("/VirialGasMemory", &GasState::memory, {});
  } else if (type == 0 && units.known) {  // yt sizes AREPO's gas by it
    std::vector<double> density(bodies.size());
    std::vector<std::uint64_t> shuffled = members;
    estimate_density(bodies, shuffled, density);
    write("/Density", H5T_NATIVE_DOUBLE, density, {-3, 0, 1});
  }
  for (const auto& [dataset, dimension] : write_columns(hdf5, bodies, type, members))
    describe_dataset(hdf5, dataset, dimension, units);
  const std::uint64_t count = members.size();
  if (!units.is_comoving) hdf5.write("Cells/Counts/" + group, H5T_NATIVE_UINT64, &count, 1, 1);
  return count;
}

void write_header(Hdf5File& hdf5, std::array<double, kBodyTypes> counts, const Ranks& ranks) {
  constexpr std::array<double, kBodyTypes> kZeros{};
  hdf5.set("Header", "NumPart_ThisFile", counts, H5T_NATIVE_UINT32);
  for (double& count : counts) count = ranks.all_reduce(count);
  hdf5.set("Header", "NumPart_Total", counts, H5T_NATIVE_UINT32);
  hdf5.set("Header", "NumPart_Total_HighWord", kZeros, H5T_NATIVE_UINT32);
  hdf5.set("Header", "MassTable", kZeros, H5T_NATIVE_DOUBLE);
  hdf5.set("Header", "NumFilesPerSnapshot", std::array{static_cast<double>(ranks.count)}, H5T_NATIVE_INT32);
}

void write_cosmic_header(Hdf5File& hdf5, const Gravity& gravity, double scale_factor, double hubble) {
  constexpr double kAlmostNone = 1e-30;  // yt takes a snapshot without dark energy for not cosmological
  for (const char* group : {"Header", "Parameters"}) {
    for (const auto& [name, value] : {std::pair("Time", scale_factor),
                                      {"Redshift", 1 / scale_factor - 1},
                                      {"BoxSize", gravity.box},
                                      {"HubbleParam", hubble},
                                      {"Omega0", gravity.cosmos.matter},
                                      {"OmegaLambda", gravity.cosmos.lambda != 0 ? gravity.cosmos.lambda : kAlmostNone},
                                      {"ComovingIntegrationOn", 1}})
      set_scalar(hdf5, group, name, value);
  }
}

void write_static_header(Hdf5File& hdf5, double time, double box) {
  for (const auto& [name, value] : {std::pair("HubbleParam", 1.0), {"BoxSize", box}, {"Omega0", 0}, {"OmegaLambda", 0}})
    set_scalar(hdf5, "Header", name, value);
  // swiftsimio needs arrays here. yt needs scalars, and prefers the parameters to the header.
  for (const auto& [name, value] : {std::pair("Time", time), {"Redshift", 0}, {"Dimension", 3}}) {
    hdf5.set_listed("Header", name, value);
    set_scalar(hdf5, "Parameters", name, value);
  }
}

void write_swift_units(Hdf5File& hdf5, const CgsUnits& units, double gravity) {
  for (const char* group : {"Units", "InternalCodeUnits"}) {
    hdf5.set_listed(group, "Unit length in cgs (U_L)", units.length);
    hdf5.set_listed(group, "Unit mass in cgs (U_M)", units.mass);
    hdf5.set_listed(group, "Unit time in cgs (U_t)", units.time);
    hdf5.set_listed(group, "Unit current in cgs (U_I)", 1);
    hdf5.set_listed(group, "Unit temperature in cgs (U_T)", 1);
  }
  hdf5.set_listed("PhysicalConstants/InternalUnits", "newton_G", gravity);
  hdf5.set_listed("Cosmology", "Cosmological run", 0);
}

void write_arepo_units(Hdf5File& hdf5, const CgsUnits& units) {
  hdf5.add_group("Config");
  hdf5.set_text("Config", "VORONOI", "");
  set_scalar(hdf5, "Header", "UnitLength_in_cm", units.length);
  set_scalar(hdf5, "Header", "UnitMass_in_g", units.mass);
  set_scalar(hdf5, "Header", "UnitVelocity_in_cm_per_s", units.of(kOfSpeed));
}

/// Marks the parts as belonging together. Throws unless they do, which a failure on one rank may have undone.
std::string stamp_of(const Bodies& bodies, const SavedRun& run) {
  const Ranks& ranks = bodies.ranks();
  if (ranks.all_reduce(bodies.size()) != bodies.whole_size() ||
      ranks.all_reduce_or(ranks.all_reduce_max(run.steps) != run.steps))
    throw Error("the ranks no longer hold one whole state");
  std::uint64_t sum = 0;
  for (const Vec3& position : bodies.position) sum += std::bit_cast<std::uint64_t>(position.x);
  return fmt::format("{} {} {:x}", ranks.count, run.steps, ranks.all_reduce(sum));
}

/// The first part appears last, and so stands for a whole snapshot. Earlier parts of that name are replaced one by one,
/// so a folder holds them all until then.
void commit_parts(OutputFile& output, const std::filesystem::path& path, const Ranks& ranks) {
  output.wait_for_disk();
  SetAside earlier;
  ranks.barrier();
  if (ranks.is_first()) {
    for (const std::filesystem::path& file : parts_saved_as(path)) earlier.keep(file);
  }
  ranks.barrier();
  if (!ranks.is_first()) output.commit();
  ranks.barrier();
  if (ranks.is_first()) {
    output.commit();
    for (const std::filesystem::path& stale : files_saved_as(path, ranks.count)) remove(stale);
    if (!earlier.folder().empty()) remove_all(earlier.folder());
  }
  ranks.barrier();
}

}  // namespace

void write_hdf5(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  const std::string stamp = bodies.is_domain() ? stamp_of(bodies, run) : "";
  const std::size_t bytes_per_body = bodies.is_domain() ? 78 : 74;
  constexpr std::size_t kStructure = 120'000;
  const std::size_t gas = std::ranges::count(bodies.type, BodyType::gas);
  const std::filesystem::path own_path = bodies.is_domain() ? name_of_part(path, bodies.ranks().own) : path;
  constexpr std::size_t kLabelBytes = 80;
  std::size_t further_bytes = kLabelBytes * (bodies.names.size() + bodies.globes.size());
  for (const HostColumn& column : bodies.columns)
    further_bytes += column.about.bytes() * bodies.size() + kStructure / 10;
  OutputFile output(own_path);
  output.require_space(bytes_per_body * bodies.size() +
                       sizeof(double) *
                           ((bodies.gas.empty() ? 1 : 11) * gas + 2 * bodies.gas.size() + bodies.softening.size()) +
                       further_bytes + run.pending_events.size() + kStructure);
  Hdf5File hdf5(output.draft(), Hdf5File::Mode::create, own_path);
  const Gravity& gravity = run.physics.gravity;
  const CgsUnits units(run.units, gravity);
  for (const char* group : {"Header", "Parameters"}) hdf5.add_group(group);
  for (const char* group : {"Units", "InternalCodeUnits", "PhysicalConstants", "PhysicalConstants/InternalUnits",
                            "Cosmology", "Policy", "Cells", "Cells/Counts"}) {
    if (!units.is_comoving) hdf5.add_group(group);
  }
  std::array<double, kBodyTypes> counts{};
  for (int type = 0; type < kBodyTypes; ++type)
    counts.at(type) = static_cast<double>(write_type(hdf5, bodies, type, units));
  write_header(hdf5, counts, bodies.ranks());
  if (units.is_comoving) {
    write_cosmic_header(hdf5, gravity, bodies.time, units.hubble);
  } else {
    write_static_header(hdf5, bodies.time, gravity.box);
    write_swift_units(hdf5, units, gravity.constant);
  }
  if (units.known) write_arepo_units(hdf5, units);
  write_settings(hdf5, path, bodies, run);
  if (bodies.is_domain()) hdf5.set_text("Virial", "Stamp", stamp);
  hdf5.close();
  bodies.is_domain() ? commit_parts(output, path, bodies.ranks()) : output.commit();
}

}  // namespace virial
