#include "sim/io/set_aside.hpp"

#include <fmt/format.h>

namespace virial {

std::filesystem::path SetAside::place_for(const std::filesystem::path& file) {
  for (int number = 1; folder_.empty(); ++number) {
    const std::filesystem::path folder = file.parent_path() / fmt::format("replaced-{:03}", number);
    if (!exists(symlink_status(folder)) && create_directory(folder)) folder_ = folder;
  }
  return folder_ / file.filename();
}

void SetAside::keep(const std::filesystem::path& file) {
  const std::filesystem::path place = place_for(file);
  std::error_code no_links;
  create_hard_link(canonical(file), place, no_links);
  if (no_links) copy_file(file, place);
}

void SetAside::move(const std::filesystem::path& file) { rename(file, place_for(file)); }

}  // namespace virial
