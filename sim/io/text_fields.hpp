// Lines into fields, and fields into numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace virial {

using Fields = std::vector<std::string_view>;

std::string_view trim(std::string_view text);

/// Splits at `separator`, where ' ' means any run of blanks. Quotes protect a field and are removed; a '#' that starts
/// a word begins a comment; empty fields at the end are dropped.
void split_fields(std::string_view line, char separator, Fields& fields);

enum class DecimalMark : std::uint8_t {
  none,
  point,
  comma,
  comma_or_thousands,  ///< as in 1,234
};

struct Number {
  double value = 0;  ///< may be infinite or NaN
  DecimalMark mark = DecimalMark::none;
};

/// Also reads decimal commas, Fortran's D exponents, a leading plus and the typographic minus.
std::optional<Number> parse_number(std::string_view field);

}  // namespace virial
