#include "sim/io/toml_limits.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"

namespace virial {
namespace {

constexpr int kMostKeyParts = 8;

/// Where the string or comment that starts at `start` ends.
std::size_t skip_text(std::string_view text, std::size_t start) {
  const char mark = text[start];
  if (mark == '#') return std::min(text.find('\n', start), text.size());
  const std::size_t width = text.substr(start, 3) == std::string(3, mark) ? 3 : 1;
  const std::string closing(width, mark);
  std::size_t end = start + width;
  while (end < text.size() && text.substr(end, width) != closing) end += mark == '"' && text[end] == '\\' ? 2 : 1;
  return std::min(width == 1 ? end + 1 : text.find_first_not_of(mark, end), text.size());
}

}  // namespace

void refuse_long_lines(std::string_view text, const std::string& name) {
  for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    if (end - start > kLongestTomlLine)
      throw Error(fmt::format("{}:{}: the line is longer than {} bytes", name, line, kLongestTomlLine));
    start = end + 1;
  }
}

void refuse_deep_keys(std::string_view text, const std::string& name) {
  int parts = 1;
  for (std::size_t i = 0; i < text.size();) {
    const char c = text[i];
    parts = c == '.' ? parts + 1 : c == '=' || c == ',' || c == '\n' ? 1 : parts;
    if (parts > kMostKeyParts) {
      throw Error(fmt::format("{}:{}: a key has more than {} dotted parts", name,
                              1 + std::ranges::count(text.substr(0, i), '\n'), kMostKeyParts));
    }
    i = c == '#' || c == '"' || c == '\'' ? skip_text(text, i) : i + 1;
  }
}

}  // namespace virial
