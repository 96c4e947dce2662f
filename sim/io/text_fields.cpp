#include "sim/io/text_fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

namespace virial {
namespace {

constexpr std::string_view kNoBreakSpace = "\u00a0";
constexpr std::string_view kMinusSign = "\u2212";

bool is_blank(char c) { return c == ' ' || c == '\t'; }

/// The index of the quote that closes the one at `open`. A doubled quote is text.
std::size_t closing_quote(std::string_view line, std::size_t open) {
  std::size_t at = line.find(line[open], open + 1);
  while (at != std::string_view::npos && at + 1 < line.size() && line[at + 1] == line[open]) {
    at = line.find(line[open], at + 2);
  }
  return at;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

DecimalMark mark_of(std::string_view digits) {
  const std::size_t at = std::ranges::find_if_not(digits, is_digit) - digits.begin();
  if (at == digits.size() || (digits[at] != '.' && digits[at] != ',')) return DecimalMark::none;
  const bool like_thousands = digits.size() == at + 4 && at >= 1 && at <= 3 && digits[0] != '0' &&
                              std::ranges::all_of(digits.substr(at + 1), is_digit);
  if (digits[at] == '.') return like_thousands ? DecimalMark::point_or_thousands : DecimalMark::point;
  return like_thousands ? DecimalMark::comma_or_thousands : DecimalMark::comma;
}

/// Removes what parts the thousands of a number such as 12,345.6, and returns it. Empty if it has no such groups.
std::string_view remove_groups(std::string& number) {
  constexpr std::array<std::string_view, 8> kGaps{",", ".", "'", " ", kNoBreakSpace, "\u202f", "\u2009", "\u2019"};
  std::string_view rest = number;
  const auto take_digits = [&] {
    const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, is_digit));
    rest.remove_prefix(digits.size());
    return digits;
  };
  std::string whole(take_digits());
  const auto* gap = std::ranges::find_if(kGaps, [&](std::string_view mark) { return rest.starts_with(mark); });
  if (gap == kGaps.end() || whole.empty() || whole.size() > 3 || whole[0] == '0') return {};
  while (rest.starts_with(*gap)) {
    rest.remove_prefix(gap->size());
    const std::string_view group = take_digits();
    if (group.size() != 3) return {};
    whole += group;
  }
  number = whole.append(rest);
  return *gap;
}

bool starts_comment(std::string_view line, std::size_t start, std::size_t at, char separator,
                    std::size_t columns_left) {
  if (at == 0 || !is_blank(line[at - 1])) return false;
  if (columns_left == 0) return true;
  if (is_spreadsheet_error(line.substr(at))) return false;
  if (separator == ' ' || parse_number(trim(line.substr(start, at - start)))) return true;
  const bool numbers_a_name = at + 1 < line.size() && is_digit(line[at + 1]);
  return !numbers_a_name && (columns_left == 1 || line.find(separator, at) == std::string_view::npos);
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (stop != end || status == std::errc::invalid_argument) return std::nullopt;
  // from_chars does not say which way a value is out of range; strtod gives zero or infinity.
  return status == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
}

std::optional<double> parse_respelt(std::string text) {
  std::ranges::replace(text, ',', '.');
  std::ranges::replace_if(
      text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
  if (const std::size_t minus = text.find(kMinusSign); minus != std::string::npos)
    text.replace(minus, kMinusSign.size(), 1, '-');
  return parse_plain(text);
}

}  // namespace

bool is_spreadsheet_error(std::string_view field) {
  if (!field.starts_with('#')) return false;
  const std::string_view word = field.substr(0, field.find_first_of(" \t,;|"));
  // In any language it is one word of capitals that ends in ! or ?, or else it says that a value is not available.
  const bool shouts = std::ranges::none_of(word, [](char c) { return c >= 'a' && c <= 'z'; });
  if (shouts && word.size() > 3 && (word.ends_with('!') || word.ends_with('?'))) return true;
  return word == "#N/A" || word == "#NV" || word == "#N/D" || word == "#N/B";
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

bool split_fields(std::string_view line, char separator, Fields& fields, std::size_t columns) {
  const auto separates = [separator](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  fields.clear();
  bool comment = false;
  for (std::size_t at = 0; at < line.size() && !comment; ++at) {
    while (at < line.size() && is_blank(line[at]) && (separator == ' ' || line[at] != separator)) ++at;
    if (at == line.size()) break;
    const std::size_t start = at;
    const std::size_t close = line[at] == '"' || line[at] == '\'' ? closing_quote(line, at) : std::string_view::npos;
    if (close != std::string_view::npos) at = close;
    const std::size_t left = columns - std::min(columns, fields.size());
    while (at < line.size() && !separates(line[at]) &&
           (line[at] != '#' || !starts_comment(line, start, at, separator, left)))
      ++at;
    const std::string_view field = trim(line.substr(start, at - start));
    const bool quoted = close != std::string_view::npos && field.size() == close - start + 1;
    fields.push_back(quoted ? trim(field.substr(1, field.size() - 2)) : field);
    comment = at < line.size() && !separates(line[at]);
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
  return comment;
}

std::optional<Number> parse_number(std::string_view field) {
  const bool negative = field.starts_with('-') || field.starts_with(kMinusSign);
  if (negative || field.starts_with('+')) field.remove_prefix(field.starts_with(kMinusSign) ? kMinusSign.size() : 1);
  if (field.starts_with('-')) return std::nullopt;

  const double sign = negative ? -1 : 1;
  std::optional<double> value = parse_plain(field);
  if (!value) value = parse_respelt(std::string(field));
  if (value) return Number{sign * *value, mark_of(field)};

  std::string ungrouped(field);
  const std::string_view gap = remove_groups(ungrouped);
  value = gap.empty() ? std::nullopt : parse_respelt(ungrouped);
  if (!value) return std::nullopt;
  return Number{sign * *value,
                gap == ","   ? DecimalMark::point
                : gap == "." ? DecimalMark::comma
                             : mark_of(ungrouped),
                true};
}

std::optional<Amount> parse_amount(std::string_view text) {
  text = trim(text);
  const std::size_t sign = text.starts_with(kMinusSign) ? kMinusSign.size() : 0;
  const std::size_t most = std::min<std::size_t>(text.find_first_not_of("0123456789+-.,eE", sign), 100);
  for (std::size_t length = std::min(most, text.size()); length > 0; --length) {
    const std::optional<Number> number = parse_number(text.substr(0, length));
    if (!number) continue;
    if (length == text.size() || !std::isfinite(number->value) || number->mark == DecimalMark::comma_or_thousands)
      break;
    return Amount{number->value, std::string(trim(text.substr(length)))};
  }
  return std::nullopt;
}

}  // namespace virial
