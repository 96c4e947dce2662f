// Lines into fields, and fields into numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/core/units.hpp"

namespace virial {

using Fields = std::vector<std::string_view>;

std::string_view trim(std::string_view text);

/// Such as #DIV/0! or #N/A.
bool is_spreadsheet_error(std::string_view field);

/// A spreadsheet would compute such text, unless an apostrophe comes first.
inline bool starts_as_formula(std::string_view text) {
  return !text.empty() && std::string_view("=+-@\t").find(text[0]) != std::string_view::npos;
}

/// Splits at `separator`, where ' ' means any run of blanks. Quotes protect a field and are removed, and empty fields
/// at the end are dropped. A '#' that starts a word begins a comment, unless it must be text in a row of `columns`
/// fields. Returns whether there was a comment.
bool split_fields(std::string_view line, char separator, Fields& fields, std::size_t columns = 0);

enum class DecimalMark : std::uint8_t {
  none,
  point,
  comma,
  point_or_thousands,  ///< as in 1.234
  comma_or_thousands,  ///< as in 1,234
};

struct Number {
  double value = 0;  ///< may be infinite or NaN
  DecimalMark mark = DecimalMark::none;
  bool grouped = false;  ///< as in 1,000.5 or 1.000.000, whose thousands show what the decimal mark is
};

/// Also reads decimal commas, groups of thousands, Fortran's D exponents, a leading plus and the typographic minus.
std::optional<Number> parse_number(std::string_view field);

/// A finite number and the text after it, which must not be empty.
std::optional<Amount> parse_amount(std::string_view text);

}  // namespace virial
