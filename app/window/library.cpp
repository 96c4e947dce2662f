#include "app/window/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <sstream>

#include "common/os/process.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::app {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> scenes_in(const fs::path& folder) {
  std::vector<fs::path> found;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == ".toml" && !entry.path().filename().string().starts_with('.'))
      found.push_back(entry);
  }
  std::ranges::sort(found);
  return found;
}

/// Whether writing its scene again would lose nothing, such as comments or units.
bool is_as_we_write_it(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  try {
    return text.str() == scene_as_text(read_scene_file(path), fs::absolute(path).lexically_normal().parent_path());
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

std::string Library::make_stamp() {
  return fmt::format("{}-{}", os::process_id(), std::chrono::system_clock::now().time_since_epoch().count());
}

std::vector<fs::path> Library::scenes() const { return scenes_in(scene_folder()); }

void Library::save(const fs::path& path, const Description& scene) {
  if (path.parent_path() == scene_folder()) fs::create_directories(scene_folder());
  if (fs::is_regular_file(path) && !is_as_we_write_it(path)) {
    int number = 1;
    while (!fs::copy_file(path, fmt::format("{}.{}", path.string(), number), fs::copy_options::skip_existing)) ++number;
  }
  write_scene_file(path, scene);
}

fs::path Library::own_copy() const { return folder_ / "unsaved" / (stamp_ + ".toml"); }

void Library::keep_unsaved(const Description& scene) const {
  if (folder_.empty()) return;
  fs::create_directories(own_copy().parent_path());
  write_scene_file(own_copy(), scene);
}

void Library::drop_unsaved() const {
  std::error_code missing;
  if (!folder_.empty()) fs::remove(own_copy(), missing);
}

std::vector<fs::path> Library::abandoned() const {
  std::vector<fs::path> copies = folder_.empty() ? std::vector<fs::path>() : scenes_in(folder_ / "unsaved");
  std::erase_if(copies, [&](const fs::path& copy) {
    const auto owner = static_cast<unsigned>(std::strtoul(copy.filename().string().c_str(), nullptr, 10));
    return copy == own_copy() || (owner != os::process_id() && os::is_running(owner));
  });
  return copies;
}

}  // namespace virial::app
