#include "app/commands/keep_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/start/tell_user.hpp"
#include "sim/io/set_aside.hpp"
#include "sim/io/snapshot_parts.hpp"

namespace virial::app {
namespace {

/// Files that only happen to have the names of the parts to come.
std::vector<std::filesystem::path> namesakes_of_parts(const std::filesystem::path& output, const Ranks& ranks) {
  std::vector<std::filesystem::path> files;
  const std::size_t earlier_parts = parts_saved_as(output).size();
  for (auto part = static_cast<unsigned>(earlier_parts); part < ranks.count && ranks.are_several(); ++part) {
    if (is_regular_file(name_of_part(output, part))) files.push_back(name_of_part(output, part));
  }
  return files;
}

/// The first rank sees to them.
std::vector<std::filesystem::path> files_in_the_way(const std::filesystem::path& output, const Ranks& ranks) {
  if (!ranks.is_first()) return {};
  std::vector<std::filesystem::path> files = files_saved_as(output);
  if (!ranks.are_several()) files.erase(files.begin(), files.begin() + std::ssize(parts_saved_as(output)));
  std::ranges::copy(namesakes_of_parts(output, ranks), std::back_inserter(files));
  return files;
}

}  // namespace

bool is_one_of(const std::filesystem::path& file, std::span<const std::filesystem::path> files) {
  std::error_code missing;
  return std::ranges::any_of(files,
                             [&](const std::filesystem::path& other) { return equivalent(file, other, missing); });
}

void keep_earlier(const std::filesystem::path& output, const Ranks& ranks) {
  SetAside aside;
  for (const std::filesystem::path& file : files_in_the_way(output, ranks)) aside.keep(file);
  if (!aside.folder().empty())
    tell_user(fmt::format("note: the earlier {} is kept in {}/", output.string(), aside.folder().string()));
}

void keep_inputs(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs,
                 const Ranks& ranks) {
  const auto is_input = [&](const std::filesystem::path& file) { return is_one_of(file, inputs); };
  if (std::ranges::any_of(files_in_the_way(output, ranks), is_input) || !namesakes_of_parts(output, ranks).empty())
    keep_earlier(output, ranks);
}

}  // namespace virial::app
