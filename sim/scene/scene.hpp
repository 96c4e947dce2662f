#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/device.hpp"
#include "sim/core/saved_run.hpp"
#include "sim/io/body_file.hpp"
#include "sim/scene/description.hpp"
#include "sim/scene/encounter.hpp"

namespace virial {

/// A source that is in memory. The scene's one component stands for the file.
struct Given {
  std::shared_ptr<const BodyFile> file;
  Description scene{.components = {{.model = Model::file, .file = "bodies"}}};
};

/// A source, and what the flags and the panel override in it.
struct RunSpec {
  std::string source = "collision";  ///< a built-in scene's name, or a path
  std::optional<std::size_t> bodies;
  std::optional<std::uint64_t> seed;
  PhysicsChoices physics;
  PhysicsAmounts amounts;
  std::optional<bool> convert;  ///< as in a Description

  std::optional<double> date;
  std::string system;  ///< of a table of exoplanets
  std::optional<Encounter> encounter;
  std::optional<Cosmology> cosmology;
  std::string device = "auto";
  int threads = 0;  ///< 0 is all
  DrawingMemory drawing;
  std::vector<Override> overrides;           ///< of the scene's keys, before all the above
  std::shared_ptr<const Given> given;        ///< the source is then only a name for it
  std::shared_ptr<const Description> scene;  ///< the source as it has been edited
  unsigned opening = 0;                      ///< tells apart two openings of one source
  Ranks ranks;

  bool operator==(const RunSpec&) const = default;
};

/// All that is known of a scene besides its bodies.
struct SceneInfo {
  std::string format;       ///< of the file, or "built-in scene"
  Description description;  ///< with the overrides in it; it makes the same bodies again
  Physics physics;          ///< at the start
  double first_time = 0;
  Units units;
  CosmicFactors made_physical;                ///< as its first file's
  bool is_resumed = false;                    ///< from the bodies of an earlier run, as that left them
  bool could_expand = false;                  ///< its file is a cosmological box
  bool has_gas = false;                       ///< with internal energies
  bool has_softenings = false;                ///< of the bodies' own
  std::optional<std::size_t> most_bodies;     ///< a file's count; models make any number
  std::vector<std::string> notes;             ///< assumptions that the user should hear of
  std::vector<std::filesystem::path> inputs;  ///< every file that it is made from
  CatalogueFacts catalogue;                   ///< of all its components together
  std::string obstacle;  ///< why its steps would be wrong or fail, if they would. It can still be shown and converted.

  /// Whether the run needs float64 on its device, at its start or after an event.
  [[nodiscard]] bool needs_float64() const;
  /// Where a time of the run lies on the scene's clock, at the step and pace of its start.
  [[nodiscard]] double seconds_at(double time) const;
  /// With its times, if it has them, as such seconds.
  [[nodiscard]] Caption in_seconds(Caption caption) const;
  /// As the description's, and until the captions that are timed by the run are over.
  [[nodiscard]] double length() const;
  /// Throws the obstacle.
  void require_runnable() const;
};

struct Scene {
  Bodies bodies;
  SceneInfo info;
  std::optional<SavedRun> saved;  ///< if it goes on exactly where a snapshot of ours stopped
};

/// The source with the overrides in it. A data file is a scene of one component. Quick, for it makes no bodies.
Description describe(const RunSpec& spec);

/// Makes the bodies of what describe() gave for `source`.
Scene make_scene(const Description& description, const std::string& source, const Given* given = nullptr,
                 const Ranks& ranks = {});
inline Scene load_scene(const RunSpec& spec) {
  return make_scene(describe(spec), spec.source, spec.given.get(), spec.ranks);
}

}  // namespace virial
