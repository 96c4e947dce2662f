#pragma once

#include <cstddef>

namespace virial {

inline constexpr std::size_t kLargestTomlFile = 32'000'000;
inline constexpr std::size_t kLongestTomlLine = 16'384;

}  // namespace virial
