// One function for each command. They print their results, and throw when they fail.
#pragma once

#include <cstdint>
#include <filesystem>
#include <glm/glm.hpp>
#include <optional>

#include "sim/scene/scene.hpp"

namespace virial::app {

/// The flags that are not part of a RunSpec. Each command reads its own.
struct CommandOptions {
  bool json = false;
  std::filesystem::path output;
  std::optional<std::uint64_t> steps;
  std::optional<double> until;
  std::optional<std::uint64_t> every;

  std::optional<glm::ivec2> size;
  std::optional<std::uint64_t> frames;
  double seconds = 20;
  double fps = 30;
  bool overwrite = false;
  bool no_interop = false;
  bool paused = false;

  std::size_t samples = 2048;
  bool unequal_masses = false;
  bool scalar = false;
};

void open_window(const RunSpec& spec, const CommandOptions& options);
void record(const RunSpec& spec, const CommandOptions& options);
void run(const RunSpec& spec, const CommandOptions& options);
void forces(const RunSpec& spec, const CommandOptions& options);
void info(const RunSpec& spec, const CommandOptions& options);
void bench(const RunSpec& spec, const CommandOptions& options);
void devices(const RunSpec& spec, const CommandOptions& options);
void scenes(const RunSpec& spec, const CommandOptions& options);

}  // namespace virial::app
