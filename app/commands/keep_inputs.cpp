#include "app/commands/keep_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/tell_user.hpp"
#include "sim/io/set_aside.hpp"

namespace virial::app {

bool is_one_of(const std::filesystem::path& file, std::span<const std::filesystem::path> files) {
  std::error_code missing;
  return std::ranges::any_of(files,
                             [&](const std::filesystem::path& other) { return equivalent(file, other, missing); });
}

void keep_earlier(const std::filesystem::path& output) {
  if (!is_regular_file(output)) return;
  SetAside aside;
  aside.keep(output);
  tell_user(fmt::format("note: the earlier {} is kept in {}/", output.string(), aside.folder().string()));
}

void keep_inputs(const std::filesystem::path& output, std::span<const std::filesystem::path> inputs) {
  if (is_one_of(output, inputs)) keep_earlier(output);
}

}  // namespace virial::app
