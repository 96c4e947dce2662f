#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>

#include "app/measure/energy_watch.hpp"
#include "app/view/scene_view.hpp"

namespace virial::app {

/// What a film shows, from its start onward.
class FilmSource {
 public:
  FilmSource() = default;
  FilmSource(const FilmSource&) = delete;
  FilmSource& operator=(const FilmSource&) = delete;
  virtual ~FilmSource() = default;

  /// Brings the view to a time on the scene's film clock, which must not go back.
  virtual void show(double seconds, SceneView& view, const std::stop_token& stop) = 0;
  virtual void save(const std::filesystem::path& path) = 0;
  /// Of the steps so far, if it takes any.
  virtual std::optional<EnergyWatch::Verdict> judge() { return std::nullopt; }

  [[nodiscard]] virtual const SceneInfo& info() const = 0;
  [[nodiscard]] virtual const Look& look() const = 0;
  [[nodiscard]] virtual std::string device() const = 0;
  [[nodiscard]] virtual Ranks ranks() const { return {}; }
  [[nodiscard]] virtual double start() const { return 0; }
  /// Where the clock ends, if it does.
  [[nodiscard]] virtual std::optional<double> end() const = 0;
  /// Null unless the scene shows plots.
  [[nodiscard]] virtual std::shared_ptr<const Plots> plots() const { return nullptr; }
  /// For a scene that has no camera of its own.
  [[nodiscard]] virtual Pose framing(double seconds) const = 0;

  std::optional<Colouring> colour;  ///< that it is shown in, if not its own
};

/// Simulates. Without a count, a built-in scene gets more bodies on a GPU.
std::unique_ptr<FilmSource> make_simulated_source(RunSpec spec, bool allow_interop, bool measures);

/// Goes on with a run from where it is. The overrides are of how it is shown.
std::unique_ptr<FilmSource> make_borrowed_source(Run& run, EnergyWatch& watch, std::span<const Override> overrides,
                                                 bool measures);

/// Interpolates between snapshots, which are spread over `seconds`. A folder stands for the files in it.
std::unique_ptr<FilmSource> make_snapshot_source(const std::vector<std::string>& sources, const RunSpec& spec,
                                                 double seconds);

}  // namespace virial::app
