#include "sim/io/text_times.hpp"

#include <algorithm>
#include <vector>

#include "sim/core/spelling.hpp"
#include "sim/io/body_file.hpp"
#include "sim/io/text_fields.hpp"

namespace virial {

std::optional<double> time_in_comment(std::string_view comment) {
  const std::size_t end = std::min(comment.find_first_of(" \t=:"), comment.size());
  if (comment.substr(0, end) != "t" && plain_spelling(comment.substr(0, end)) != "time") return std::nullopt;
  comment.remove_prefix(std::min(comment.find_first_not_of(" \t=:", end), comment.size()));
  const std::optional<Number> number = parse_number(comment.substr(0, comment.find_first_of(" \t;")));
  return number && is_finite(number->value) ? std::optional(number->value) : std::nullopt;
}

RowTimes judge_times(std::span<const double> times, std::span<const std::uint64_t> ids) {
  if (std::ranges::adjacent_find(times, std::not_equal_to()) == times.end()) return RowTimes::one;
  if (!ids.empty() && has_repeats(ids)) return RowTimes::history;

  std::vector<double> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  std::vector<std::size_t> counts{1};
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] != sorted[i - 1]) counts.push_back(0);
    ++counts.back();
  }
  if (2 * counts.size() > times.size()) return RowTimes::of_each_body;
  // Ids that never repeat may only number the rows.
  if (std::ranges::min(counts) == std::ranges::max(counts)) return ids.empty() ? RowTimes::history : RowTimes::unclear;
  return std::ranges::is_sorted(times) ? RowTimes::unclear : RowTimes::of_each_body;
}

}  // namespace virial
