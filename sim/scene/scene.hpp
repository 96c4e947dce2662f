#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

/// Physics that the user chose. What is unset comes from the source.
struct PhysicsChoices {
  std::optional<double> dt;
  std::optional<double> softening;
  std::optional<double> gravity;
  std::optional<Solver> solver;
  std::optional<Precision> precision;
  std::optional<Accuracy> accuracy;
  std::optional<Integrator> integrator;

  [[nodiscard]] Physics over(Physics physics) const;
};

inline constexpr int kMostStepsPerFrame = 1'000'000;

/// A run as the flags and the panel describe it.
struct RunSpec {
  std::string source = "collision";  ///< a built-in scene's name, or a path
  std::optional<std::size_t> bodies;
  std::uint64_t seed = 1;
  PhysicsChoices physics;
  std::optional<int> steps_per_frame;
  std::string device = "auto";
  int threads = 0;  ///< 0 is all
};

/// What a source says about itself, besides its bodies.
struct SceneInfo {
  std::string format;  ///< of the file, or "built-in scene"
  Physics physics;
  int steps_per_frame = 1;
  std::string time_unit;
  std::string length_unit;
  std::optional<std::size_t> most_bodies;  ///< a file's count; models make any number
  std::optional<double> view_radius;       ///< what the camera frames at first
  std::vector<std::string> notes;          ///< assumptions that the user should hear of
};

struct Scene {
  Bodies bodies;
  SceneInfo info;
  std::optional<SavedRun> saved;  ///< if the source is a snapshot of ours
};

struct BuiltInScene {
  const char* name;
  const char* summary;
  Scene (*make)(const RunSpec&);
};

std::span<const BuiltInScene> built_in_scenes();

/// Null if there is none of that name.
const BuiltInScene* find_built_in_scene(std::string_view name);

/// Generates a built-in scene, or reads a file and subsamples it.
Scene load_scene(const RunSpec& spec);

}  // namespace virial
