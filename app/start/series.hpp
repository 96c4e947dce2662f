// Snapshots of one run, and the states between them.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "sim/core/bodies.hpp"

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
