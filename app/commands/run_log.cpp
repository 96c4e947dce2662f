#include "app/commands/run_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "common/errors.hpp"
#include "sim/analysis/bound_mass.hpp"
#include "sim/analysis/cluster.hpp"
#include "sim/analysis/debris.hpp"
#include "sim/analysis/isolated.hpp"
#include "sim/analysis/structure.hpp"
#include "sim/core/primaries.hpp"
#include "sim/core/shares.hpp"
#include "sim/modules/rock/materials.hpp"

namespace virial::app {
namespace {

std::string cells_of(const Vec3& position, const Vec3& velocity) {
  return fmt::format("{},{},{},{},{},{}", position.x, position.y, position.z, velocity.x, velocity.y, velocity.z);
}

/// Each after a comma.
std::string cells_of(const OsculatingOrbit& orbit) {
  std::string cells = fmt::format(",{}", orbit.primary);
  for (const double number : orbit.numbers) cells += std::isnan(number) ? "," : fmt::format(",{}", number);
  return cells;
}

/// The mass of the members that are in the disc of all the bodies, and the iron in that.
std::string cells_of_disc(const Bodies& all, std::span<const std::size_t> members, double gravity) {
  const std::vector<std::uint8_t> disc = find_disc(all, gravity);
  const Materials materials(all);
  double mass = 0;
  double iron = 0;
  for (const std::size_t i : members) {
    mass += disc[i] * all.mass[i];
    iron += materials.is(i, Material::iron) ? disc[i] * all.mass[i] : 0;
  }
  return fmt::format("{},{}", mass, iron);
}

void check_log(const CommandOptions& plan, const Bodies& bodies, bool may_change) {
  const LogOptions& log = plan.log;
  std::set<std::filesystem::path> names;
  for (const std::filesystem::path& path :
       {log.summary, log.profiles, log.tracks, plan.output, plan.spectrum, plan.haloes}) {
    if (!path.empty() && !names.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
      throw UsageError(fmt::format("{} is named for two outputs", path.string()));
  }
  if (!log.parts.empty() && log.summary.empty() && log.profiles.empty())
    throw UsageError("--part needs --log or --profiles");
  if (may_change) return;
  if (!log.tracks.empty() && log.bodies.empty() && bodies.names.empty() && bodies.whole_size() > kFewBodies)
    throw UsageError("no body has a name; choose some with --track 'id 7'");
  for (const std::string& body : log.bodies) body_named(bodies, body);
  for (const Part& part : log.parts) {
    if (!bodies.ranks().all_reduce_or(!members_of(part, bodies).empty()))
      throw Error(fmt::format("--part: there are no bodies in '{}'", part.text()));
  }
}

}  // namespace

TimeAlarm::TimeAlarm(const Simulation& simulation, double interval)
    : simulation_(simulation), start_(simulation.time()), interval_(interval) {
  if (!(interval > 0)) throw UsageError("an interval of time must be positive");
}

bool TimeAlarm::rings() {
  const double passed = std::floor(std::abs(simulation_.time() - start_) / interval_ + 1e-9);
  return std::exchange(last_, passed) != passed;
}

RunLog::RunLog(Run& run, const CommandOptions& plan) : run_(run), options_(plan.log), with_elements_(plan.elements) {
  constexpr std::uint64_t kUsualRows = 100;
  const Simulation& simulation = run.simulation();
  const SceneInfo& info = *run.info();
  check_log(plan, *simulation.constants(),
            forms_stars(simulation.physics().gravity) ||
                std::ranges::any_of(info.description.events, &Event::changes_bodies));
  if (options_.parts.empty()) options_.parts.emplace_back();
  std::optional<double> interval = options_.every.in(info.units);
  if (!interval) interval = plan.every_time.in(info.units);
  if (!interval && plan.until && plan.until != simulation.time())
    interval = std::abs(*plan.until - simulation.time()) / kUsualRows;
  if (interval) alarm_.emplace(simulation, *interval);
  steps_between_ = std::max<std::uint64_t>(1, plan.steps.value_or(0) / kUsualRows);
  const auto open = [&](std::optional<LogFile>& file, const std::filesystem::path& path, const std::string& header) {
    if (!path.empty() && run.ranks().is_first())
      file.emplace(path, header, info.is_resumed ? std::optional(simulation.time()) : std::nullopt);
  };
  open(summary_, options_.summary,
       "time,part,count,mass,x,y,z,vx,vy,vz,r10,r50,r90,bound_mass,bar_strength,star_formation_rate,core_radius,hard_"
       "binaries,escapers,disc_mass,disc_iron\n");
  open(profiles_, options_.profiles,
       "time,part,radius,count,mass_inside,density,radial_dispersion,dispersion,rotation,circular_speed\n");
  open(tracks_, options_.tracks,
       fmt::format("time,id,mass,x,y,z,vx,vy,vz{}\n",
                   with_elements_ ? fmt::format(",primary,{}", fmt::join(kElementNames, ",")) : ""));
}

void RunLog::add_part(const Part& part, const Bodies& all, const std::stop_token& stop) {
  constexpr std::size_t kShells = 20;
  const std::vector<std::size_t> members = members_of(part, all);
  if (members.empty()) return;
  const Isolated system(select(all, members), run_.simulation().physics().gravity);
  const Bodies& bodies = system.bodies;
  const Gravity& gravity = system.gravity;
  if (summary_) {
    const Centre centre = find_centre(bodies);
    std::string of_cluster = ",,";
    if (run_.simulation().physics().integrator == Integrator::hybrid) {
      const ClusterState cluster = measure_cluster(bodies, gravity.constant);
      of_cluster = fmt::format("{},{},{}", cluster.core_radius, cluster.hard_binaries, cluster.escapers);
    }
    summary_->add(fmt::format("{},{},{},{},{},{},{},{},{},{},{}\n", all.time, part.text(), bodies.size(),
                              global_mass(bodies), cells_of(centre.position, centre.velocity),
                              fmt::join(lagrangian_radii(bodies, centre.position, std::array{0.1, 0.5, 0.9}), ","),
                              bound_mass(system.with_hubble_flow(), gravity, run_.simulation().device(), stop),
                              bar_strength(bodies, centre.position, spin_axis(bodies, centre)), star_formation_rate_,
                              of_cluster, gravity.has_rock() ? cells_of_disc(all, members, gravity.constant) : ","));
  }
  if (!profiles_) return;
  const Structure structure(bodies, gravity, kShells);
  std::string rows;
  for (std::size_t i = 0; i < structure.shells.size(); ++i) {
    const Shell& shell = structure.shells[i];
    rows += fmt::format("{},{},{},{},{},{},{},{},{},{}\n", all.time, part.text(), shell.radius, shell.count,
                        shell.mass_inside, shell.density, shell.radial_dispersion, shell.dispersion, shell.rotation,
                        structure.circular_speeds[i]);
  }
  profiles_->add(rows);
}

void RunLog::add_tracks() {
  Simulation& simulation = run_.simulation();
  const Bodies& bodies = *simulation.constants();
  if (std::exchange(tracked_among_, simulation.constants()).lock() != simulation.constants()) {
    tracked_.clear();
    for (const std::string& name : options_.bodies) {
      if (const std::optional<std::size_t> body = find_body(bodies, name)) tracked_.push_back(*body);
    }
    for (std::size_t i = 0; i < bodies.whole_size() && options_.bodies.empty(); ++i) {
      if (bodies.whole_size() <= kFewBodies || bodies.names.contains(i)) tracked_.push_back(i);
    }
    tracked_bodies_ = gather_places(bodies, tracked_);
    if (with_elements_) primaries_ = possible_primaries(bodies);
  }
  const auto as_now = [&](Bodies some, std::span<const std::uint32_t> places) {
    const std::vector<Motion> motion = simulation.motion_of(places);
    std::ranges::transform(motion, some.position.begin(), &Motion::position);
    std::ranges::transform(motion, some.velocity.begin(), &Motion::velocity);
    some.time = simulation.time();
    return some;
  };
  const Bodies now = as_now(tracked_bodies_, tracked_);
  std::vector<OsculatingOrbit> orbits;
  if (with_elements_)
    orbits = osculating_orbits(now, as_now(gather_places(bodies, primaries_), primaries_),
                               simulation.physics().gravity.constant);
  std::string rows;
  for (std::size_t i = 0; i < now.size(); ++i) {
    rows += fmt::format("{},{},{},{}{}\n", now.time, now.id[i], now.mass[i], cells_of(now.position[i], now.velocity[i]),
                        with_elements_ ? cells_of(orbits[i]) : "");
  }
  if (tracks_) tracks_->add(rows);
}

void RunLog::tend(bool is_last, const std::stop_token& stop) {
  if (!(alarm_ ? alarm_->rings() : run_.steps() % steps_between_ == 0) && !is_last) return;
  if (!options_.tracks.empty()) add_tracks();
  if (options_.summary.empty() && options_.profiles.empty()) return;
  const Bodies all = gather_on_first(run_.simulation().bodies());
  star_formation_rate_ = summary_ && forms_stars(run_.simulation().physics().gravity)
                             ? run_.simulation().diagnostics(stop).star_formation_rate
                             : 0;
  for (const Part& part : options_.parts) add_part(part, all, stop);
}

void RunLog::finish() {
  for (std::optional<LogFile>* file : {&summary_, &profiles_, &tracks_}) {
    if (*file) (*file)->finish();
  }
}

}  // namespace virial::app
