// Files and processes, for tests that use the product from outside.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "render/film/png.hpp"

namespace virial::test {

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  /// Returns the file's path.
  [[nodiscard]] std::string write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
render::Image read_png(const std::filesystem::path& path);
render::Image read_picture(const render::Picture& picture);

struct Outcome {
  int status = 0;  ///< 128 and up for a signal
  std::string out;
  std::string err;
};

Outcome run_program(const std::vector<std::string>& command);
bool has_program(const std::string& name);
/// The one that has h5py and yt, if any does.
std::string python_path();
std::string virial_path();
/// Runs the virial that was built beside the tests, with no display.
Outcome run_virial(std::vector<std::string> arguments);

/// What a command that must succeed prints with --json.
nlohmann::json report_of(std::vector<std::string> arguments);
/// It must fail with this status and one line that holds `message`.
void expect_failure(const std::vector<std::string>& arguments, int status, const std::string& message);

/// A file under VIRIAL_TEST_DATA, if that is set.
std::optional<std::string> real_input(const std::string& name);

}  // namespace virial::test
