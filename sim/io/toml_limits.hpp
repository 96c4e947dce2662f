#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace virial {

inline constexpr std::size_t kLargestTomlFile = 32'000'000;
inline constexpr std::size_t kLongestTomlLine = 16'384;

void refuse_long_lines(std::string_view text, const std::string& name);
/// The parser limits how deep values nest, but recurses at each dot of a key, and would overflow its stack.
void refuse_deep_keys(std::string_view text, const std::string& name);

}  // namespace virial
