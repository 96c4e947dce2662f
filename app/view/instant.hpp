#pragma once

#include <optional>
#include <vector>

#include "app/view/appearance.hpp"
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
};

/// Watches a run for a SceneView.
class Observer {
 public:
  /// Trails need finer steps than frames give.
  void after_step(Run& run, const Appearance& appearance);
  /// Fills memory that a BodyBuffers has lent. `done` is the share of a step that is under way.
  Instant capture(Run& run, const Appearance& appearance, float* vertices, bool with_velocities,
                  std::optional<std::uint32_t> tracked = {}, double done = 0);

 private:
  std::vector<Footprint> footprints_;
};

}  // namespace virial::app
