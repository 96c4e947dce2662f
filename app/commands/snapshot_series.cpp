#include "app/commands/snapshot_series.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstring>
#include <map>

#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/set_aside.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/io/tipsy.hpp"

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
  const std::string stem = whole_name(file).stem().string();
  std::uint64_t step = 0;
  std::from_chars(stem.data() + (stem.rfind('_') + 1), stem.data() + stem.size(), step);
  return whole_name(file) == with_step(output_, step).filename() ? std::optional(step) : std::nullopt;
}

// Snapshots of versions 1 and 2 have no id, and are told by their names.
bool SnapshotSeries::is_resumed_by(const Run& run, const std::filesystem::path& member) const {
  const SceneInfo& info = *run.info();
  const SavedRun saved = run.simulation().saved();
  if (info.inputs.empty() || info.most_bodies != run.simulation().size()) return false;
  const std::filesystem::path& source = info.inputs.front();
  const bool is_beside = equivalent(absolute(source).parent_path(), absolute(output_).parent_path());
  if (is_beside && step_of(source.filename()) == saved.steps) return true;
  if (saved.steps == 0) return false;
  if (saved.id != 0 && !member.empty()) return read_run_id(member) == saved.id;
  return is_beside && (whole_name(source) == output_.filename() ||
                       whole_name(source) == with_suffix(output_, "last_good").filename());
}

void SnapshotSeries::start(const Run& run) {
  if (!run.ranks().is_first()) return;
  std::map<std::uint64_t, std::vector<std::filesystem::path>> earlier;
  for (const auto& entry : std::filesystem::directory_iterator(std::filesystem::absolute(output_).parent_path())) {
    if (const std::optional<std::uint64_t> step = step_of(entry.path()))
      earlier[*step].push_back(output_.parent_path() / entry.path().filename());
  }
  const bool resumed = is_resumed_by(run, earlier.empty() ? "" : earlier.begin()->second.front());
  const std::uint64_t first_step = run.simulation().steps();
  if (resumed) earlier.erase(earlier.begin(), earlier.upper_bound(first_step));

  SetAside aside;
  for (const auto& [step, files] : earlier) {
    for (const std::filesystem::path& file : files) {
      aside.move(file);
      if (exists(tipsy_settings_for(file))) aside.move(tipsy_settings_for(file));
    }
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
  earlier.close();
  file.commit();
  rows_.open(diagnostics_path(), std::ios::app);
}

void SnapshotSeries::add(Run& run, const std::stop_token& stop) {
  Simulation& simulation = run.simulation();
  // All that can be there is the snapshot that this run was resumed from.
  const std::filesystem::path file = with_step(output_, simulation.steps());
  if (!run.ranks().all_reduce_or(run.ranks().is_first() && !files_saved_as(file).empty()))
    run.save(file, with_elements_);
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
