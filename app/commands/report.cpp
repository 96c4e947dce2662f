#include "app/commands/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/core/calendar.hpp"

namespace virial::app {
namespace {

std::string to_text(const Report& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::format("{:.9g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Report& item : value) text += (text.empty() ? "" : "  ") + to_text(item);
  return text;
}

void print_lines(const Report& report, int indent) {
  for (const auto& [key, value] : report.items()) {
    std::string label = key;
    std::ranges::replace(label, '_', ' ');
    if (value.empty() || to_text(value).empty()) continue;
    fmt::print("{:{}}{:<{}} {}\n", "", indent, label, 28 - indent, value.is_object() ? "" : to_text(value));
    if (value.is_object()) print_lines(value, indent + 2);
  }
}

}  // namespace

Report to_report(const Profile::Totals& totals, double factor) {
  Report report = Report::object();
  for (const auto& [name, value] : totals) report[name] = value * factor;
  return report;
}

void print_report(const Report& report, bool json) {
  if (!json) return print_lines(report, 0);
  fmt::print("{}\n", report.dump(2, ' ', false, Report::error_handler_t::replace));
}

void add_date(Report& report, const Units& units, double time) {
  const std::optional<double> date = units.date_at(time);
  if (!date) return;
  report["date"] = format_date(*date);
  report["julian_date"] = *date;
}

}  // namespace virial::app
