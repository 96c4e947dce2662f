#include "sim/io/toml_values.hpp"

#include <fmt/format.h>

#include <sstream>

#include "sim/core/calendar.hpp"
#include "sim/core/parameters.hpp"
#include "sim/io/text_fields.hpp"

namespace virial {

std::string as_toml(double value) {
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string as_toml(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

std::optional<double> finite_number(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return static_cast<double>(whole->get());
  if (const auto* quoted = node.as_string()) {
    const std::optional<Number> number = parse_number(quoted->get());
    const bool is_plain = number && is_finite(number->value) && number->mark != DecimalMark::comma_or_thousands;
    return is_plain ? std::optional(number->value) : std::nullopt;
  }
  const auto* real = node.as_floating_point();
  return real != nullptr && is_finite(real->get()) ? std::optional(real->get()) : std::nullopt;
}

std::string as_typed(std::string_view value) {
  const toml::table parsed = toml::parse(fmt::format("value = {}", value));
  const toml::node& node = *parsed.get("value");
  const auto shown = [](const toml::node& number) { return fmt::format("{:.9g}", number.value_or(0.0)); };
  const toml::array* list = node.as_array();
  if (list != nullptr && list->size() == 3 && list->front().is_floating_point())
    return fmt::format("{}, {}, {}", shown((*list)[0]), shown((*list)[1]), shown((*list)[2]));
  return node.is_floating_point() ? shown(node) : node.value_exact<std::string>().value_or(std::string(value));
}

std::optional<double> date_in(const toml::node& node) {
  std::ostringstream text;
  if (const auto* day = node.as_date()) text << *day;
  if (const auto* moment = node.as_date_time()) text << *moment;
  return parse_date(node.value_or(text.str()));
}

}  // namespace virial
