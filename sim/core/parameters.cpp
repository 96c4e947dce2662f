#include "sim/core/parameters.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "common/errors.hpp"
#include "sim/core/bodies.hpp"

namespace virial {

void validate(const Physics& physics) {
  const Gravity& gravity = physics.gravity;
  if (!is_finite(physics.dt) || physics.dt == 0) {
    throw UsageError(fmt::format("the step size must be finite and not zero (got {})", physics.dt));
  }
  if (!is_finite(gravity.softening) || gravity.softening < 0) {
    throw UsageError(fmt::format("the softening must be finite and not negative (got {})", gravity.softening));
  }
  if (!is_finite(gravity.box) || gravity.box < 0)
    throw UsageError(fmt::format("the box must be positive (got {})", gravity.box));
  if (!is_finite(gravity.constant) || gravity.constant < 0) {
    throw UsageError(fmt::format("G must be finite and not negative (got {})", gravity.constant));
  }
}

std::size_t parse_count(std::string_view text) {
  double number = 0;
  const char* end = text.data() + text.size();
  const auto [suffix_start, status] = std::from_chars(text.data(), end, number);
  const std::string_view suffix(suffix_start, end);
  if (suffix == "k" || suffix == "K") {
    number *= 1e3;
  } else if (suffix == "M" || suffix == "m") {
    number *= 1e6;
  } else if (suffix == "G" || suffix == "g") {
    number *= 1e9;
  } else if (!suffix.empty()) {
    number = 0;
  }
  const double whole = std::round(number);
  if (status != std::errc() || !(whole >= 1) || std::abs(number - whole) > 1e-6) {
    throw UsageError(
        fmt::format("'{}' is not a body count; write a whole number from 1 up, like 5000, 64k or 1M", text));
  }
  if (whole > static_cast<double>(kMaxBodiesOnRanks)) {
    throw UsageError(fmt::format("{} bodies are more than the limit of {}", text, kMaxBodiesOnRanks));
  }
  return static_cast<std::size_t>(whole);
}

}  // namespace virial
