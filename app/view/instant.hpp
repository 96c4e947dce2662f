#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "app/view/appearance.hpp"
#include "sim/core/shares.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// Where the markers were.
struct Footprint {
  double seconds = 0;
  std::vector<Vec3> positions;
};

struct BodyReading {
  std::uint32_t body = 0;
  std::uint64_t id = 0;
  BodyType type = BodyType::star;
  double mass = 0;
  std::string name;
  Motion motion;
  std::string handle;  ///< that an edit finds it by
  std::optional<Globe> globe;
};

/// What goes with one set of vertices.
struct Instant {
  std::uint64_t step = 0;
  double time = 0;
  double seconds = 0;  ///< of film
  ReferenceFrame frame;
  std::vector<Motion> markers;
  std::vector<Footprint> footprints;  ///< since the instant before
  std::optional<BodyReading> tracked;
  double gravity = 1;
  std::optional<Motion> followed;                 ///< by the scene's camera
  std::shared_ptr<const Instant> comparison_run;  ///< of a comparison
};

/// What a scene's camera.follow names.
class Quarry {
 public:
  /// `motion_of` gives that of some of the bodies. Unset if the text names nothing among them.
  std::optional<Motion> find(const std::string& text, const std::shared_ptr<const Bodies>& bodies,
                             const std::function<std::vector<Motion>(std::span<const std::uint32_t>)>& motion_of);

 private:
  std::weak_ptr<const Bodies> chosen_among_;
  Sample chosen_;
};

/// What is written besides the positions.
struct Extras {
  bool velocities = false;
  const ColumnDescription* measure = nullptr;  ///< in place of the gas's energy

  bool operator==(const Extras&) const = default;
};

/// Watches a run for a SceneView.
class Observer {
 public:
  /// Trails need finer steps than frames give.
  void after_step(Run& run, const Appearance& appearance);
  /// Fills memory that a BodyBuffers has lent. `done` is the share of a step that is under way.
  Instant capture(Run& run, const Appearance& appearance, float* vertices, Extras extras,
                  std::optional<std::uint32_t> tracked = {}, double done = 0);

  std::optional<std::string> follow;  ///< in place of the scene's

 private:
  /// Finding it takes a pass over all names.
  const std::string& handle_for(const std::shared_ptr<const Bodies>& bodies, std::uint32_t body);

  std::vector<Footprint> footprints_;
  Quarry quarry_;
  std::weak_ptr<const Bodies> handled_among_;
  std::uint32_t handled_ = 0;
  std::string handle_;
};

}  // namespace virial::app
