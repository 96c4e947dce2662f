#pragma once

#include <filesystem>
#include <fstream>

#include "sim/scene/run.hpp"

namespace virial::app {

/// "out.csv" and "7" give "out_7.csv".
std::filesystem::path with_suffix(const std::filesystem::path& path, std::string_view suffix);

/// The snapshots of --every, and a row of diagnostics for each. A resumed run carries on the earlier series.
class SnapshotSeries {
 public:
  explicit SnapshotSeries(std::filesystem::path output) : output_(std::move(output)) {}

  void add(Run& run, const std::stop_token& stop);

 private:
  void open_diagnostics(std::uint64_t first_step);
  [[nodiscard]] std::filesystem::path diagnostics_path() const;

  std::filesystem::path output_;
  std::ofstream rows_;
};

}  // namespace virial::app
