#include "sim/io/text_fields.hpp"

#include <algorithm>
#include <charconv>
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

DecimalMark mark_of(std::string_view digits) {
  if (digits.find('.') != std::string_view::npos) return DecimalMark::point;
  const std::size_t comma = digits.find(',');
  if (comma == std::string_view::npos) return DecimalMark::none;
  const bool like_thousands = comma >= 1 && comma <= 3 && digits[0] != '0' && digits.size() == comma + 4 &&
                              digits.find_first_not_of("0123456789,") == std::string_view::npos;
  return like_thousands ? DecimalMark::comma_or_thousands : DecimalMark::comma;
}

std::optional<double> parse_plain(std::string_view text) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, status] = std::from_chars(text.data(), end, value);
  if (stop != end || status == std::errc::invalid_argument) return std::nullopt;
  // from_chars does not say which way a value is out of range; strtod gives zero or infinity.
  return status == std::errc() ? value : std::strtod(std::string(text).c_str(), nullptr);
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && (is_blank(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_blank(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_blank(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_blank(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

void split_fields(std::string_view line, char separator, Fields& fields) {
  const auto separates = [separator](char c) { return separator == ' ' ? is_blank(c) : c == separator; };
  fields.clear();
  for (std::size_t at = 0; at < line.size(); ++at) {
    while (at < line.size() && is_blank(line[at]) && (separator == ' ' || line[at] != separator)) ++at;
    if (at == line.size()) break;
    const std::size_t start = at;
    const std::size_t close = line[at] == '"' || line[at] == '\'' ? closing_quote(line, at) : std::string_view::npos;
    if (close != std::string_view::npos) at = close;
    const auto starts_comment = [&] { return line[at] == '#' && at > 0 && is_blank(line[at - 1]); };
    while (at < line.size() && !separates(line[at]) && !starts_comment()) ++at;
    const std::string_view field = trim(line.substr(start, at - start));
    const bool quoted = close != std::string_view::npos && field.size() == close - start + 1;
    fields.push_back(quoted ? trim(field.substr(1, field.size() - 2)) : field);
    if (at < line.size() && !separates(line[at])) break;
  }
  while (!fields.empty() && fields.back().empty()) fields.pop_back();
}

std::optional<Number> parse_number(std::string_view field) {
  const bool negative = field.starts_with('-') || field.starts_with(kMinusSign);
  if (negative || field.starts_with('+')) field.remove_prefix(field.starts_with(kMinusSign) ? kMinusSign.size() : 1);
  if (field.starts_with('-')) return std::nullopt;

  std::optional<double> value = parse_plain(field);
  if (!value) {
    std::string plain(field);
    std::ranges::replace(plain, ',', '.');
    std::ranges::replace_if(
        plain, [](char c) { return c == 'D' || c == 'd'; }, 'e');
    if (const std::size_t minus = plain.find(kMinusSign); minus != std::string::npos) {
      plain.replace(minus, kMinusSign.size(), 1, '-');
    }
    value = parse_plain(plain);
  }
  if (!value) return std::nullopt;
  return Number{negative ? -*value : *value, mark_of(field)};
}

}  // namespace virial
