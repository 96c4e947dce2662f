#include "app/commands/snapshot_series.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <map>

#include "app/tell_user.hpp"
#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/io/set_aside.hpp"
#include "sim/io/snapshot_parts.hpp"

namespace virial::app {
namespace {

std::filesystem::path with_step(const std::filesystem::path& path, std::uint64_t step) {
  return with_suffix(path, fmt::format("{:06}", step));
}

}  // namespace

std::filesystem::path with_suffix(const std::filesystem::path& path, std::string_view suffix) {
  return path.parent_path() / fmt::format("{}_{}{}", path.stem().string(), suffix, path.extension().string());
}

std::filesystem::path SnapshotSeries::diagnostics_path() const {
  return with_suffix(output_, "diagnostics").replace_extension(".csv");
}

std::optional<std::uint64_t> SnapshotSeries::step_of(const std::filesystem::path& file) const {
  const std::string stem = whole_name(file).stem();
  std::uint64_t step = 0;
  std::from_chars(stem.data() + (stem.rfind('_') + 1), stem.data() + stem.size(), step);
  return whole_name(file) == with_step(output_, step).filename() ? std::optional(step) : std::nullopt;
}

// The source is a file of this series, or else a snapshot under another name that starts where the series ends.
bool SnapshotSeries::is_resumed_by(const Run& run, std::uint64_t last_step) const {
  const SceneInfo& info = *run.info();
  const std::uint64_t step = run.simulation().steps();
  if (info.inputs.empty() || info.most_bodies != run.simulation().size()) return false;
  const std::filesystem::path name = info.inputs.front().filename();
  const bool is_an_end = name == output_.filename() || whole_name(name) == output_.filename() ||
                         whole_name(name) == with_suffix(output_, "last_good").filename();
  return step_of(name) == step || (step > 0 && (is_an_end || step >= last_step));
}

void SnapshotSeries::start(const Run& run) {
  if (!run.ranks().is_first()) return;
  std::map<std::uint64_t, std::vector<std::filesystem::path>> earlier;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::absolute(output_).parent_path())) {
    if (const std::optional<std::uint64_t> step = step_of(entry.path()))
      earlier[*step].push_back(output_.parent_path() / entry.path().filename());
  }
  const bool resumed = is_resumed_by(run, earlier.empty() ? 0 : earlier.rbegin()->first);
  const std::uint64_t first_step = run.simulation().steps();
  if (resumed) earlier.erase(earlier.begin(), earlier.upper_bound(first_step));

  SetAside aside;
  for (const auto& [step, files] : earlier) {
    for (const std::filesystem::path& file : files) aside.move(file);
  }
  if (!earlier.empty() || (!resumed && exists(diagnostics_path()))) {
    for (const std::filesystem::path& name : {diagnostics_path(), output_}) {
      for (const std::filesystem::path& file : files_saved_as(name)) aside.keep(file);
    }
    tell_user(fmt::format("note: {} snapshots of an earlier series, and its diagnostics, are now in {}/",
                          earlier.size(), aside.folder().string()));
  }
  open_diagnostics(resumed ? first_step : 0);
}

void SnapshotSeries::open_diagnostics(std::uint64_t kept_steps) {
  OutputFile file(diagnostics_path());
  file.write("step,time,energy,kinetic,potential,px,py,pz,lx,ly,lz\n");
  std::ifstream earlier(diagnostics_path());
  for (std::string row; std::getline(earlier, row) && !earlier.eof();) {
    std::uint64_t step = kept_steps;
    std::from_chars(row.data(), row.data() + row.size(), step);
    if (step < kept_steps) file.write(row + '\n');
  }
  file.commit();
  rows_.open(diagnostics_path(), std::ios::app);
}

void SnapshotSeries::add(Run& run, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  // All that can be there is the snapshot that this run was resumed from.
  const std::filesystem::path file = with_step(output_, simulation.steps());
  if (!run.ranks().any(run.ranks().is_first() && !files_saved_as(file).empty())) run.save(file);
  const Diagnostics now = simulation.diagnostics(stop);
  if (!run.ranks().is_first()) return;
  const Vec3& p = now.momentum;
  const Vec3& l = now.angular_momentum;
  rows_ << fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", simulation.steps(), simulation.time(), now.energy(),
                       now.kinetic_energy, now.potential_energy, p.x, p.y, p.z, l.x, l.y, l.z)
        << std::flush;
  if (!rows_) throw Error(fmt::format("cannot write {}: {}", diagnostics_path().string(), std::strerror(errno)));
}

}  // namespace virial::app
