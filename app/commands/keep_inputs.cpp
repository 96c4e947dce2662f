#include "app/commands/keep_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/tell_user.hpp"
#include "sim/io/set_aside.hpp"
#include "sim/io/snapshot_parts.hpp"

namespace virial::app {
namespace {

/// The first rank sees to them.
std::vector<std::filesystem::path> files_in_the_way(const std::filesystem::path& output, const Ranks& ranks) {
  std::vector<std::filesystem::path> files = files_saved_as(output);
  std::erase_if(files, [&](const auto& file) { return !ranks.is_first() || (!ranks.are_several() && file != output); });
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
  if (std::ranges::any_of(files_in_the_way(output, ranks), is_input)) keep_earlier(output, ranks);
}

}  // namespace virial::app
