#include "sim/io/csv.hpp"

#include <fmt/compile.h>

#include <cstring>

#include "common/output_file.hpp"
#include "sim/core/primaries.hpp"
#include "sim/core/reference.hpp"
#include "sim/io/run_settings.hpp"
#include "sim/io/text_columns.hpp"
#include "sim/modules/star_formation/settings.hpp"

namespace virial {
namespace {

template <class FormatRow>
void write_csv(const std::filesystem::path& path, std::string_view header, std::size_t rows,
               const FormatRow& format_row) {
  OutputFile file(path);
  file.write(header);
  fmt::memory_buffer row;
  for (std::size_t i = 0; i < rows; ++i) {
    row.clear();
    format_row(fmt::appender(row), i);
    file.write({row.data(), row.size()});
  }
  file.commit();
}

std::string as_cell(std::string_view text) {
  std::string cell = starts_as_formula(text) ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c == '\n' || c == '\r' ? ' ' : c);
  return cell.find_first_of(",\"#") != std::string::npos ? '"' + cell + '"' : cell;
}

/// Each after a comma. A name that would be read back as one of Virial's own gets a prefix.
std::string headings_of(const HostColumns& columns) {
  std::string headings;
  for (const auto& [about, words] : columns) {
    for (unsigned item = 0; item < about.width; ++item) {
      const std::string name = about.width > 1 ? fmt::format("{}_{}", about.name, item) : about.name;
      headings += ',' + as_cell(parse_header({name}, false)[0].role != Role::other ? "input_" + name : name);
    }
  }
  return headings;
}

void add_name_and_columns(fmt::appender out, const Bodies& bodies, std::size_t i, bool has_radii) {
  if (!bodies.names.empty()) fmt::format_to(out, ",{}", bodies.names.contains(i) ? as_cell(bodies.names.at(i)) : "");
  if (has_radii) fmt::format_to(out, ",{}", bodies.radius_of(i));
  for (const HostColumn& column : bodies.columns) {
    for (unsigned item = 0; item < column.about.width; ++item) fmt::format_to(out, ",{}", column.text(i, item));
  }
}

/// Of bodies that came with nothing but their masses and motion.
bool is_mere_conversion(const Bodies& bodies, const SavedRun& run) {
  return run.steps == 0 && bodies.time == 0 && run.units == Units() && !run.physics.merging && !run.physics.bounces() &&
         run.physics.gravity == Gravity{.method = {.precision = run.physics.gravity.method.precision}};
}

}  // namespace

void write_bodies_csv(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  const bool own = uses_own_softenings(bodies, run.physics.gravity);
  const bool gas = !bodies.gas.empty();
  const bool is_plain = is_mere_conversion(bodies, run);
  const std::string time = is_plain ? "\n" : fmt::format(",{}\n", bodies.time);
  const bool births =
      gas && (forms_stars(run.physics.gravity) || std::ranges::any_of(bodies.gas, &GasState::is_new_star));
  const bool has_radii = std::ranges::any_of(bodies.globes, [](const auto& entry) { return entry.second.radius > 0; });
  const std::string header = fmt::format(
      "id,type,mass,x,y,z,vx,vy,vz{}{}{}{}{}{}{}\n", own ? ",softening" : "", gas ? ",internal_energy,density" : "",
      births ? ",birth_time" : "", bodies.names.empty() ? "" : ",name", has_radii ? ",radius" : "",
      headings_of(bodies.columns), is_plain ? "" : ",time" + settings_as_heading(run, bodies.time));
  write_csv(path, header, bodies.size(), [&](fmt::appender out, std::size_t i) {
    const Vec3& x = bodies.position[i];
    const Vec3& v = bodies.velocity[i];
    fmt::format_to(out, FMT_COMPILE("{},{},{},{},{},{},{},{},{}"), bodies.id[i], static_cast<int>(bodies.type[i]),
                   bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z);
    if (own) fmt::format_to(out, FMT_COMPILE(",{}"), bodies.softening[i]);
    if (gas && bodies.gas[i].energy >= 0)
      fmt::format_to(out, FMT_COMPILE(",{},{}"), bodies.gas[i].energy, bodies.gas[i].density);
    if (gas && bodies.gas[i].energy < 0) fmt::format_to(out, ",,");
    if (births) *out++ = ',';
    if (births && bodies.gas[i].is_new_star()) fmt::format_to(out, FMT_COMPILE("{}"), bodies.gas[i].birth);
    add_name_and_columns(out, bodies, i, has_radii);
    fmt::format_to(out, FMT_COMPILE("{}"), time);
  });
}

void write_elements_csv(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  const std::vector<OsculatingOrbit> orbits = osculating_orbits(bodies, run.physics.gravity.constant);
  Bodies more = bodies;
  HostColumn& primaries = require_column(more.columns, {"primary", "primary", Scalar::uint64}, bodies.size());
  for (std::size_t i = 0; i < orbits.size(); ++i)
    std::memcpy(primaries.row(i).data(), &orbits[i].primary, sizeof(std::uint64_t));
  for (std::size_t element = 0; element < kElementNames.size(); ++element) {
    const char* name = kElementNames.at(element);
    HostColumn& column = require_column(more.columns, {name, name, Scalar::float64}, bodies.size());
    for (std::size_t i = 0; i < orbits.size(); ++i) column.set_number(i, 0, orbits[i].numbers.at(element));
  }
  write_bodies_csv(path, more, run);
}

void write_spectrum_csv(const std::filesystem::path& path, std::span<const PowerBand> bands,
                        const std::function<double(double)>& linear) {
  write_csv(path, linear ? "k,power,waves,linear\n" : "k,power,waves\n", bands.size(),
            [&](fmt::appender out, std::size_t i) {
              fmt::format_to(out, "{},{},{}{}\n", bands[i].k, bands[i].power, bands[i].waves,
                             linear ? fmt::format(",{}", linear(bands[i].k)) : "");
            });
}

void write_haloes_csv(const std::filesystem::path& path, std::span<const Halo> haloes, const Bodies& bodies) {
  write_csv(path, "id,mass,x,y,z,vx,vy,vz,members,m200,r200,concentration\n", haloes.size(),
            [&](fmt::appender out, std::size_t i) {
              const auto& [mass, members, x, v, central, sphere] = haloes[i];
              fmt::format_to(out, "{},{},{},{},{},{},{},{},{},{},{},{}\n", bodies.id[central], mass, x.x, x.y, x.z, v.x,
                             v.y, v.z, members, sphere.mass, sphere.radius, sphere.concentration);
            });
}

void write_field_csv(const std::filesystem::path& path, std::span<const std::uint64_t> ids, const Field& field) {
  write_csv(path, "id,ax,ay,az,potential\n", ids.size(), [&](fmt::appender out, std::size_t i) {
    const Vec3& a = field.acceleration[i];
    fmt::format_to(out, FMT_COMPILE("{},{},{},{},{}\n"), ids[i], a.x, a.y, a.z, field.potential[i]);
  });
}

}  // namespace virial
