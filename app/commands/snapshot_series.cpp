#include "app/commands/snapshot_series.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "sim/core/errors.hpp"
#include "sim/io/output_file.hpp"

namespace virial::app {

std::filesystem::path with_suffix(const std::filesystem::path& path, std::string_view suffix) {
  return path.parent_path() / fmt::format("{}_{}{}", path.stem().string(), suffix, path.extension().string());
}

std::filesystem::path SnapshotSeries::diagnostics_path() const {
  return with_suffix(output_, "diagnostics").replace_extension(".csv");
}

void SnapshotSeries::open_diagnostics(std::uint64_t first_step) {
  OutputFile file(diagnostics_path());
  file.write("step,time,energy,kinetic,potential,px,py,pz,lx,ly,lz\n");
  std::ifstream earlier(diagnostics_path());
  for (std::string row; std::getline(earlier, row) && !earlier.eof();) {
    std::uint64_t step = first_step;
    std::from_chars(row.data(), row.data() + row.size(), step);
    if (step < first_step) file.write(row + '\n');
  }
  file.commit();
  rows_.open(diagnostics_path(), std::ios::app);
}

void SnapshotSeries::add(Run& run, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  run.save(with_suffix(output_, fmt::format("{:06}", simulation.steps())));
  const Diagnostics now = simulation.diagnostics(stop);
  const Vec3& p = now.momentum;
  const Vec3& l = now.angular_momentum;
  if (!rows_.is_open()) open_diagnostics(simulation.steps());
  rows_ << fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", simulation.steps(), simulation.time(), now.energy(),
                       now.kinetic_energy, now.potential_energy, p.x, p.y, p.z, l.x, l.y, l.z)
        << std::flush;
  if (!rows_) throw Error(fmt::format("cannot write {}: {}", diagnostics_path().string(), std::strerror(errno)));
}

}  // namespace virial::app
