#include "sim/io/hdf5_columns.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/modules/modules.hpp"

namespace virial {
namespace {

/// Whether Virial reads it, or writes its own.
bool is_known(const Hdf5File& hdf5, std::size_t type, const std::string& name) {
  constexpr std::string_view kOfAll =
      " Coordinates Velocities Velocity ParticleIDs Masses Mass DynamicalMasses Softenings Softening tform ";
  constexpr std::string_view kOfGas =
      " InternalEnergy InternalEnergies SmoothingLength SmoothingLengths Density Densities Temperature Temperatures ";
  const auto is_in = [&](std::string_view words) { return words.find(' ' + name + ' ') != std::string_view::npos; };
  return name.starts_with("Virial") || is_in(kOfAll) || (type == 0 && is_in(kOfGas)) ||
         (name == "StellarFormationTime" && has_own_births(hdf5, fmt::format("PartType{}/", type)));
}

std::vector<ColumnDescription> unknown_columns(const Hdf5File& hdf5, std::size_t type, std::size_t all) {
  std::vector<ColumnDescription> found = hdf5.columns_in(fmt::format("PartType{}", type), all);
  std::erase_if(found, [&](const ColumnDescription& about) { return is_known(hdf5, type, about.dataset); });
  const std::vector<ColumnDescription> declared = columns_of(standard_modules());
  for (ColumnDescription& about : found) {
    about.types = 1U << static_cast<unsigned>(type_numbered(type));
    const auto same = std::ranges::find(declared, about.dataset, &ColumnDescription::dataset);
    if (same == declared.end() || same->width != about.width) continue;
    about.name = same->name;
    about.dimension = same->dimension;
    about.is_declared = true;
  }
  return found;
}

}  // namespace

bool has_own_births(const Hdf5File& hdf5, const std::string& group) {
  return hdf5.number("Virial", "FormatVersion") == 2 || (hdf5.has("Virial") && hdf5.has(group + "tform"));
}

void survey_columns(const Hdf5File& hdf5, std::size_t type, std::size_t all, HostColumns& columns) {
  for (const ColumnDescription& about : unknown_columns(hdf5, type, all)) require_column(columns, about, 0);
}

void read_columns(const Hdf5File& hdf5, std::size_t type, std::size_t all, const Stretch& some, std::size_t first,
                  BodyFile& file) {
  for (const ColumnDescription& about : unknown_columns(hdf5, type, all)) {
    HostColumn& column = require_column(file.bodies.columns, about, file.bodies.size());
    std::vector<std::byte> packed(some.size() * about.bytes());
    try {
      hdf5.read(fmt::format("PartType{}/{}", type, about.dataset), native_type(about.scalar), packed.data(),
                about.width * all, {about.width * some.first, about.width * some.end});
    } catch (const Error& fault) {
      file.notes.push_back(fmt::format("{}, so it is left empty", fault.what()));
      continue;
    }
    for (std::size_t i = 0; i < some.size(); ++i)
      std::copy_n(&packed[i * about.bytes()], about.bytes(), column.row(first + i).begin());
  }
}

std::map<std::string, Dimension> write_columns(Hdf5File& hdf5, const Bodies& bodies, int type,
                                               std::span<const std::uint64_t> members) {
  const bool were_gas =
      type == static_cast<int>(BodyType::star) && std::ranges::any_of(bodies.gas, &GasState::is_new_star);
  const unsigned types = 1U << static_cast<unsigned>(type) | (were_gas ? 1U : 0U);
  std::map<std::string, Dimension> datasets;
  for (const HostColumn& column : bodies.columns) {
    if ((column.about.types & types) == 0) continue;
    std::string dataset = fmt::format("PartType{}/{}", type, column.about.dataset);
    while (hdf5.has(dataset)) dataset += '_';
    std::vector<std::byte> packed;
    packed.reserve(members.size() * column.about.bytes());
    for (const std::uint64_t body : members) std::ranges::copy(column.row(body), std::back_inserter(packed));
    hdf5.write(dataset, native_type(column.about.scalar), packed.data(), members.size(), column.about.width);
    datasets[dataset] = column.about.dimension;
  }
  return datasets;
}

}  // namespace virial
