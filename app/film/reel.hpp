#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "app/view/stage.hpp"

namespace virial::app {

/// What a film shows, from its start onward.
class Reel {
 public:
  Reel() = default;
  Reel(const Reel&) = delete;
  Reel& operator=(const Reel&) = delete;
  virtual ~Reel() = default;

  /// Brings the stage to a time on the scene's film clock, which must not go back.
  virtual void show(double seconds, Stage& stage, const std::stop_token& stop) = 0;
  virtual void save(const std::filesystem::path& path) = 0;

  [[nodiscard]] virtual const SceneInfo& info() const = 0;
  [[nodiscard]] virtual const Look& look() const = 0;
  [[nodiscard]] virtual std::string device() const = 0;
  /// Where the clock ends, if it does.
  [[nodiscard]] virtual std::optional<double> end() const = 0;
  /// For a scene that has no camera of its own.
  [[nodiscard]] virtual Pose framing(double seconds) const = 0;
};

/// Simulates. Without a count, a built-in scene gets more bodies on a GPU.
std::unique_ptr<Reel> make_run_reel(RunSpec spec, bool allow_interop);

/// Interpolates between snapshots, which are spread over `seconds`. A folder stands for the files in it.
std::unique_ptr<Reel> make_series_reel(const std::vector<std::string>& sources, const RunSpec& spec, double seconds);

}  // namespace virial::app
