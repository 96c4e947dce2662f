// The Linux machine that the tests run on, whether directly or under Wine.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace virial::test {

struct Outcome {
  int status = 0;  ///< 128 and up for a signal
  std::string out;
  std::string err;
};

/// One of that machine's programs.
Outcome run_program(const std::vector<std::string>& command);
/// What they start the virial by that was built beside the tests.
std::string virial_path();
/// With no display, where it needs none.
Outcome run_virial(std::vector<std::string> arguments);

/// One that they can name too.
std::filesystem::path scratch_folder();

std::size_t heap_in_use();
/// As a program that writes it would, for as long as the result lives.
std::shared_ptr<void> lock_file(const std::filesystem::path& path);

}  // namespace virial::test
