// Snapshots of one run, and the states between them.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sim/io/body_file.hpp"
#include "sim/scene/scene.hpp"

namespace virial::app {

/// In the order of their names, where numbers count by value. Of a folder's files, the commonest numbered kind is
/// taken. A snapshot may be a folder or a base name too.
std::vector<std::filesystem::path> list_snapshots(const std::vector<std::string>& sources);

/// Whether it is a folder, and not just that of one snapshot's parts.
bool is_series_folder(const std::filesystem::path& source);
/// The same, unless a built-in scene has that name.
bool is_series(const std::string& source);

/// How long a series plays, unless it is told otherwise.
inline constexpr double kSeriesSeconds = 20;

/// How a series keeps time. Files without times, such as CSV, count as evenly spaced.
struct SeriesClock {
  SeriesClock() = default;
  /// Gives the first snapshot its time, and takes the unit of time out of `info` where that does not apply.
  SeriesClock(Bodies& first, const BodyFile& last, std::size_t files, SceneInfo& info);

  [[nodiscard]] double share_at(double time) const { return (time - first_time) / duration; }
  [[nodiscard]] double time_at(double share) const { return first_time + share * duration; }

  bool is_timed = true;
  bool is_curved = false;  ///< whether velocities bend the paths between snapshots
  double box = 0;
  double first_time = 0;
  double duration = 1;
};

/// The motion of one snapshot's bodies toward those with the same ids in the next.
class Interpolation {
 public:
  /// With a `duration`, velocities bend the paths as cubics. With a `box`, bodies take the short way through its faces.
  /// Both snapshots must outlive this.
  Interpolation(const Bodies& from, const Bodies& to, double duration, double box = 0);

  /// Position and velocity at a share of the way. A body that the next snapshot lacks coasts.
  [[nodiscard]] std::pair<Vec3, Vec3> at(std::size_t body, double share) const;
  /// As either snapshot knows it. The first must have gas.
  [[nodiscard]] double birth_of(std::size_t body) const;

 private:
  static constexpr std::uint32_t kGone = ~0U;

  const Bodies* from_;
  const Bodies* to_;
  double duration_;
  double box_;
  std::vector<std::uint32_t> successor_;
};

}  // namespace virial::app
