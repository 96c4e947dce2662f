#pragma once

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace virial {

/// Lower case, with '_' for '-' and ' ', so that words compare as people mean them.
inline std::string plain_spelling(std::string_view word) {
  std::string plain(word);
  for (char& c : plain) c = c == '-' || c == ' ' ? '_' : static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return plain;
}

/// Levenshtein's.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

/// Null unless one is within a slip or two of the keys. `choices` must not be empty.
inline const char* nearest_word(std::string_view word, std::span<const char* const> choices) {
  const std::string plain = plain_spelling(word.substr(0, 100));
  const auto distance = [&](const char* choice) { return edit_distance(plain, plain_spelling(choice)); };
  const char* nearest = std::ranges::min(choices, {}, distance);
  return distance(nearest) <= std::clamp<std::size_t>((plain.size() + 1) / 3, 1, 3) ? nearest : nullptr;
}

}  // namespace virial
