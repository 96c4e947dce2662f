#include "tests/support/files.hpp"

#include <fstream>
#include <random>
#include <sstream>

#include "tests/support/host.hpp"

namespace virial::test {

TemporaryFolder::TemporaryFolder() {
  std::random_device random;
  do {
    path_ = scratch_folder() / ("virial-test-" + std::to_string(random()));
  } while (!create_directory(path_));
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return *this / name;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

}  // namespace virial::test
