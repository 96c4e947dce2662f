#include "sim/io/snapshot_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <regex>
#include <utility>

#include "common/os/files.hpp"
#include "sim/io/binary_file.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/tipsy.hpp"

namespace virial {
namespace {

namespace fs = std::filesystem;

/// The path with another number of a part, if it has one.
std::optional<fs::path> renumbered(const fs::path& path, int part) {
  static const std::regex kPartName(R"((.*\.)\d+(\.[^.]*[^.\d][^.]*)?)");
  const std::string name = path.filename().string();
  std::smatch pieces;
  if (!std::regex_match(name, pieces, kPartName)) return std::nullopt;
  return path.parent_path() / fmt::format("{}{}{}", pieces.str(1), part, pieces.str(2));
}

std::optional<fs::path> snapshot_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const bool is_catalogue = name.starts_with("fof") || name.starts_with("group") || name.starts_with("sub");
    if (entry.is_regular_file() && !name.starts_with('.') && !is_catalogue) files.push_back(entry.path());
  }
  files = one_file_for_each_snapshot(std::move(files));
  if (files.size() > 1 || !fs::canonical(folder).filename().string().starts_with("snapdir"))
    std::erase_if(files, [](const fs::path& file) { return !renumbered(file, 0) || count_parts(file) == 1; });
  return files.size() == 1 ? std::optional(files.front()) : std::nullopt;
}

}  // namespace

fs::path part_of_snapshot(const fs::path& path, int part, int parts) {
  const std::optional<fs::path> other = renumbered(path, part);
  if (!other) fail_in(path, fmt::format("it is one of {} parts, which must be named NAME.0, NAME.1 and so on", parts));
  if (!fs::is_regular_file(*other))
    fail_in(*other, fmt::format("this part of a snapshot in {} files is missing", parts));
  return *other;
}

fs::path name_of_part(const fs::path& whole, unsigned part) {
  return fs::path(whole).replace_extension(fmt::format(".{}{}", part, whole.extension().string()));
}

fs::path whole_name(const fs::path& file) {
  const fs::path whole = file.stem().stem() += file.extension();
  return renumbered(file.filename(), 0) == name_of_part(whole, 0) ? whole : file.filename();
}

std::vector<fs::path> parts_saved_as(const fs::path& whole, unsigned first_part) {
  std::vector<fs::path> files;
  for (unsigned part = first_part; std::cmp_greater(count_parts(name_of_part(whole, part)), std::max(part, 1U)); ++part)
    files.push_back(name_of_part(whole, part));
  return files;
}

std::vector<fs::path> files_saved_as(const fs::path& whole, unsigned first_part) {
  std::vector<fs::path> files = parts_saved_as(whole, first_part);
  for (const fs::path& file : {whole, tipsy_settings_for(whole)}) {
    if (is_regular_file(file)) files.push_back(file);
  }
  return files;
}

std::optional<fs::path> find_snapshot(const fs::path& path) {
  if (fs::is_directory(path)) return snapshot_in(path);
  if (fs::exists(path)) return path;
  const std::string base = path.extension() == ".hdf5" || path.extension() == ".h5"
                               ? fs::path(path).replace_extension().string()
                               : path.string();
  for (const char* ending : {".0.hdf5", ".0.h5", ".0"}) {
    if (count_parts(base + ending) > 1) return base + ending;
  }
  return fs::is_regular_file(base + ".hdf5") ? std::optional<fs::path>(base + ".hdf5") : std::nullopt;
}

std::vector<fs::path> one_file_for_each_snapshot(std::vector<fs::path> files) {
  std::ranges::sort(files, [](const auto& a, const auto& b) { return os::sorts_before(a.string(), b.string()); });
  std::map<fs::path, bool> is_in_parts;  // a series may be named run.1, run.2 too
  std::vector<fs::path> firsts;
  for (const fs::path& file : files) {
    if (const std::optional<fs::path> first = renumbered(file, 0)) {
      const auto [entry, is_new] = is_in_parts.emplace(*first, false);
      if (is_new) entry->second = count_parts(file) > 1;
      if (!is_new && entry->second) continue;
    }
    firsts.push_back(file);
  }
  return firsts;
}

}  // namespace virial
