#pragma once

#include <filesystem>
#include <fstream>

#include "sim/scene/run.hpp"

namespace virial::app {

/// "out.csv" and "7" give "out_7.csv".
std::filesystem::path with_suffix(const std::filesystem::path& path, std::string_view suffix);

/// The snapshots of --every, and a row of diagnostics for each. A run that is resumed from a series carries it on.
/// Whatever else is there under its names is set aside first, so two runs never mix.
class SnapshotSeries {
 public:
  SnapshotSeries(std::filesystem::path output, bool with_elements)
      : output_(std::move(output)), with_elements_(with_elements) {}

  /// Before the first step.
  void start(const Run& run);
  void add(Run& run, const std::stop_token& stop);

 private:
  /// The step in the name of one of this series' snapshots.
  [[nodiscard]] std::optional<std::uint64_t> step_of(const std::filesystem::path& file) const;
  /// `member` is one of its snapshots, if it has any.
  [[nodiscard]] bool is_resumed_by(const Run& run, const std::filesystem::path& member) const;
  void open_diagnostics(std::uint64_t kept_steps);
  [[nodiscard]] std::filesystem::path diagnostics_path() const;

  std::filesystem::path output_;
  bool with_elements_;
  std::ofstream rows_;
};

}  // namespace virial::app
