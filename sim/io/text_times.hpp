// Tables that list the same bodies at several times.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace virial {

/// Of a comment such as "t = 0.5" or "Time: 3 Myr".
std::optional<double> time_in_comment(std::string_view comment);

enum class RowTimes : std::uint8_t {
  one,
  of_each_body,  ///< such as when it formed
  history,
  unclear,
};

/// `ids` is empty if the table has none.
RowTimes judge_times(std::span<const double> times, std::span<const std::uint64_t> ids);

}  // namespace virial
