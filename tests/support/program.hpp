// Files and processes, for tests that use the product from outside.
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "render/film/png.hpp"
#include "tests/support/files.hpp"
#include "tests/support/host.hpp"

namespace virial::test {

render::Image read_png(const std::filesystem::path& path);
render::Image read_picture(const render::Picture& picture);

bool has_program(const std::string& name);
/// The one that has h5py and yt, if any does.
std::string python_path();
bool python_has(const std::string& modules);

/// What a command that must succeed prints with --json.
nlohmann::json report_of(std::vector<std::string> arguments);
/// It must fail with this status and one line that holds `message`.
void expect_failure(const std::vector<std::string>& arguments, int status, const std::string& message);

/// A file under VIRIAL_TEST_DATA, if that is set.
std::optional<std::string> real_input(const std::string& name);

}  // namespace virial::test
