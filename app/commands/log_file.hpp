#pragma once

#include <filesystem>
#include <fstream>
#include <optional>

#include "sim/io/set_aside.hpp"

namespace virial::app {

/// A table that grows as a run goes on, so that the file always holds whole rows up to the latest. Its first column is
/// the time.
class LogFile {
 public:
  /// A run that is resumed at `resumed_at` carries on a table that gets that far. An earlier file that loses rows is
  /// set aside.
  LogFile(std::filesystem::path path, std::string_view header, std::optional<double> resumed_at);
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile();

  void add(std::string_view rows);
  /// A new run that has ended well replaces the earlier table, as it was asked to.
  void finish();

 private:
  std::filesystem::path path_;
  std::ofstream file_;
  std::uintmax_t bytes_ = 0;
  bool is_resumed_;
  SetAside earlier_;
};

}  // namespace virial::app
