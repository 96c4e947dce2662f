#include "sim/io/csv.hpp"

#include <fmt/compile.h>

#include "common/output_file.hpp"
#include "sim/core/reference.hpp"
#include "sim/io/run_settings.hpp"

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

/// Of bodies that came with nothing but their masses and motion.
bool is_mere_conversion(const Bodies& bodies, const SavedRun& run) {
  return run.steps == 0 && bodies.time == 0 && run.units == Units() && !run.physics.merging &&
         run.physics.gravity == Gravity{.method = {.precision = run.physics.gravity.method.precision}};
}

}  // namespace

void write_bodies_csv(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  const bool own = uses_own_softenings(bodies, run.physics.gravity);
  const bool gas = !bodies.gas.empty();
  const bool is_plain = is_mere_conversion(bodies, run);
  const std::string time = is_plain ? "\n" : fmt::format(",{}\n", bodies.time);
  const bool births =
      gas && (run.physics.gravity.forms_stars() || std::ranges::any_of(bodies.gas, &GasState::is_new_star));
  write_csv(path,
            fmt::format("id,type,mass,x,y,z,vx,vy,vz{}{}{}{}\n", own ? ",softening" : "",
                        gas ? ",internal_energy,density" : "", births ? ",birth_time" : "",
                        is_plain ? "" : ",time" + settings_as_heading(run, bodies.time)),
            bodies.size(), [&](fmt::appender out, std::size_t i) {
              const Vec3& x = bodies.position[i];
              const Vec3& v = bodies.velocity[i];
              fmt::format_to(out, FMT_COMPILE("{},{},{},{},{},{},{},{},{}"), bodies.id[i],
                             static_cast<int>(bodies.type[i]), bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z);
              if (own) fmt::format_to(out, FMT_COMPILE(",{}"), bodies.softening[i]);
              if (gas && bodies.gas[i].energy >= 0)
                fmt::format_to(out, FMT_COMPILE(",{},{}"), bodies.gas[i].energy, bodies.gas[i].density);
              if (gas && bodies.gas[i].energy < 0) fmt::format_to(out, ",,");
              if (births) *out++ = ',';
              if (births && bodies.gas[i].is_new_star()) fmt::format_to(out, FMT_COMPILE("{}"), bodies.gas[i].birth);
              fmt::format_to(out, FMT_COMPILE("{}"), time);
            });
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
  write_csv(path, "id,mass,x,y,z,vx,vy,vz,members\n", haloes.size(), [&](fmt::appender out, std::size_t i) {
    const auto& [mass, members, x, v, central] = haloes[i];
    fmt::format_to(out, "{},{},{},{},{},{},{},{},{}\n", bodies.id[central], mass, x.x, x.y, x.z, v.x, v.y, v.z,
                   members);
  });
}

void write_field_csv(const std::filesystem::path& path, std::span<const std::uint64_t> ids, const Field& field) {
  write_csv(path, "id,ax,ay,az,potential\n", ids.size(), [&](fmt::appender out, std::size_t i) {
    const Vec3& a = field.acceleration[i];
    fmt::format_to(out, FMT_COMPILE("{},{},{},{},{}\n"), ids[i], a.x, a.y, a.z, field.potential[i]);
  });
}

}  // namespace virial
