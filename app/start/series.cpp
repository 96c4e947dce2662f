#include "app/start/series.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/parallel_sort.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <regex>

#include "common/errors.hpp"
#include "sim/core/periodic.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/io/tipsy.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

/// Catalogues of groups are as many as the snapshots beside them, so a kind that is named as snapshots wins.
std::vector<std::filesystem::path> numbered_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (entry.is_regular_file() && !name.starts_with('.') && !name.ends_with(kTipsySettings))
      files.push_back(entry.path());
    if (!entry.is_directory() || !name.starts_with("snap")) continue;
    if (const std::optional<std::filesystem::path> inside = find_snapshot(entry.path())) files.push_back(*inside);
  }
  const std::regex digits("[0-9]+");
  std::map<std::string, std::vector<std::filesystem::path>> kinds;
  for (const std::filesystem::path& file : one_file_for_each_snapshot(std::move(files)))
    kinds[std::regex_replace(file.filename().string(), digits, "0")].push_back(file);
  const auto best = std::ranges::max_element(kinds, {}, [](const auto& kind) {
    return std::pair(kind.second.size() > 1 && kind.first.starts_with("snap"), kind.second.size());
  });
  return best != kinds.end() ? best->second : std::vector<std::filesystem::path>();
}

std::vector<std::uint32_t> order_by_id(const Bodies& bodies) {
  std::vector<std::uint32_t> order(bodies.size());
  std::iota(order.begin(), order.end(), 0);
  tbb::parallel_sort(order, [&](std::uint32_t a, std::uint32_t b) { return bodies.id[a] < bodies.id[b]; });
  return order;
}

}  // namespace

bool is_series_folder(const std::filesystem::path& source) {
  return is_directory(source) && (!find_snapshot(source) || numbered_files_in(source).size() > 1);
}

bool is_series(const std::string& source) { return find_built_in_scene(source) == nullptr && is_series_folder(source); }

std::vector<std::filesystem::path> list_snapshots(const std::vector<std::string>& sources) {
  std::vector<std::filesystem::path> files;
  for (const std::string& source : sources) {
    if (is_series_folder(source)) {
      const std::vector<std::filesystem::path> inside = numbered_files_in(source);
      if (inside.size() < 2) throw Error(fmt::format("{} holds no series of numbered snapshots", source));
      std::ranges::copy(inside, std::back_inserter(files));
    } else if (const std::optional<std::filesystem::path> file = find_snapshot(source)) {
      // A pattern for a series finds these too.
      if (!source.ends_with("_diagnostics.csv") && !source.ends_with(kTipsySettings)) files.push_back(*file);
    } else {
      throw Error(fmt::format("{}: no such file", source));
    }
  }
  files = one_file_for_each_snapshot(std::move(files));
  if (files.size() < 2) throw Error("a series needs two snapshots at least");
  return files;
}

SeriesClock::SeriesClock(Bodies& first, const BodyFile& last, std::size_t files, SceneInfo& info)
    : is_timed(last.bodies.time != first.time),
      is_curved(is_timed && !last.cosmological),
      box(last.cosmological ? last.box : info.physics.gravity.box),
      first_time(is_timed ? first.time : 0),
      duration(is_timed ? last.bodies.time - first_time : static_cast<double>(files - 1)) {
  first.time = first_time;
  if (!is_timed || (last.cosmological && !info.physics.gravity.expands())) info.units.time.clear();
}

Interpolation::Interpolation(const Bodies& from, const Bodies& to, double duration, double box)
    : from_(&from), to_(&to), duration_(duration), box_(box), successor_(from.size(), kGone) {
  const std::vector<std::uint32_t> later = order_by_id(to);
  auto candidate = later.begin();
  for (const std::uint32_t body : order_by_id(from)) {
    while (candidate != later.end() && to.id[*candidate] < from.id[body]) ++candidate;
    if (candidate != later.end() && to.id[*candidate] == from.id[body]) successor_[body] = *candidate;
  }
}

double Interpolation::birth_of(std::size_t body) const {
  const bool is_known = from_->gas[body].is_new_star() || successor_[body] == kGone || to_->gas.empty();
  return (is_known ? from_->gas[body] : to_->gas[successor_[body]]).birth;
}

std::pair<Vec3, Vec3> Interpolation::at(std::size_t body, double share) const {
  const Vec3& start = from_->position[body];
  const Vec3& first_velocity = from_->velocity[body];
  const std::uint32_t next = successor_[body];
  if (next == kGone) return {start + share * duration_ * first_velocity, first_velocity};

  const Vec3& last_velocity = to_->velocity[next];
  const Vec3 chord = box_ > 0 ? nearest_image(to_->position[next] - start, box_) : to_->position[next] - start;
  const Vec3 velocity = first_velocity + share * (last_velocity - first_velocity);
  if (duration_ == 0) return {start + share * chord, velocity};
  // A body that circles many times between snapshots would be flung far out by its tangents, so they are capped.
  const auto bend = [&](const Vec3& own_velocity) {
    const Vec3 tangent = duration_ * own_velocity;
    const double excess = std::sqrt(dot(tangent, tangent) / (2.5 * dot(chord, chord)));
    return (excess > 1 ? tangent / excess : tangent) - chord;
  };
  return {start + share * (chord + (1 - share) * ((1 - share) * bend(first_velocity) - share * bend(last_velocity))),
          velocity};
}

}  // namespace virial::app
