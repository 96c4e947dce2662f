#include "sim/core/calendar.hpp"

#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <regex>

#include "common/errors.hpp"
#include "sim/core/spelling.hpp"

namespace virial {
namespace {

constexpr double kUnixZero = 2440587.5;
constexpr double kLatestDate = 5373484;  // in the year 9999

/// Zero for none.
int month_in(const std::string& word) {
  constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                     "may",       "june",     "july",     "august",
                                                     "september", "october",  "november", "december"};
  if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) return std::stoi(word);
  const auto* found = std::ranges::find_if(kMonths, [&](std::string_view name) { return name.starts_with(word); });
  return found != kMonths.end() ? static_cast<int>(found - kMonths.begin()) + 1 : 0;
}

double number_in(const std::ssub_match& part) {
  double value = 0;
  const std::string text = part.str();
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// Of text in plain_spelling(), as all below.
std::optional<double> parse_day(const std::string& text) {
  static const std::regex kYearFirst(R"((\d{4})[_/.](\d{1,2}|[a-z]{3,9})[_/.](\d{1,2}(?:\.\d+)?))");
  static const std::regex kDayFirst(R"((\d{1,2})(?:st|nd|rd|th|\.)?_([a-z]{3,9})[.,]?_(\d{4}))");
  static const std::regex kMonthFirst(R"(([a-z]{3,9})\.?_(\d{1,2})(?:st|nd|rd|th)?,?_(\d{4}))");
  static const std::regex kWithDots(R"((\d{1,2})\.(\d{1,2})\.(\d{4}))");
  std::smatch parts;
  const auto date_of = [&](int year, int month, int day) {
    return julian_date(std::stoi(parts[year]), month_in(parts[month]), number_in(parts[day]));
  };
  if (std::regex_match(text, parts, kYearFirst)) return date_of(1, 2, 3);
  if (std::regex_match(text, parts, kDayFirst) || std::regex_match(text, parts, kWithDots)) return date_of(3, 2, 1);
  return std::regex_match(text, parts, kMonthFirst) ? date_of(3, 1, 2) : std::nullopt;
}

}  // namespace

std::optional<double> julian_date(int year, int month, double day) {
  if (!(day >= 1 && day < 32) || month < 1 || month > 12 || std::abs(year) > 9999) return std::nullopt;
  const std::chrono::year_month_day whole = std::chrono::year(year) / month / static_cast<int>(day);
  if (!whole.ok()) return std::nullopt;
  return kUnixZero + static_cast<double>(std::chrono::sys_days(whole).time_since_epoch().count()) +
         (day - std::floor(day));
}

std::optional<double> parse_date(std::string_view text) {
  static const std::regex kCounted(R"(_*(jd|mjd|j)_?(\d{1,7}(?:\.\d*)?)_*)");
  static const std::regex kCalendar(
      R"(_*(?:a\.d\._)?(.*?\d)(?:(?:t|,?_+)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?)?_*(z|utc?|\+00:00|tdb|tt)?_*)");
  if (text.size() > 64) return std::nullopt;
  const std::string plain = plain_spelling(text);
  if (plain == "now") return date_now();
  std::smatch parts;
  if (std::regex_match(plain, parts, kCounted)) {
    const double count = number_in(parts[2]);
    const double date = parts[1] == "jd"    ? count
                        : parts[1] == "mjd" ? count + kModifiedJulianZero
                                            : kJ2000 + 365.25 * (count - 2000);
    return date <= kLatestDate ? std::optional(date) : std::nullopt;
  }
  if (!std::regex_match(plain, parts, kCalendar)) return std::nullopt;
  const std::optional<double> day = parse_day(parts[1]);
  const double hour = number_in(parts[2]);
  const double minute = number_in(parts[3]);
  const double second = number_in(parts[4]);
  if (!day || hour >= 24 || minute >= 60 || second >= 61) return std::nullopt;
  const bool is_utc = parts[5].matched && *parts[5].first != 't';
  return *day + ((hour * 60 + minute) * 60 + second) / kDaySeconds + (is_utc ? kAheadOfUtc : 0);
}

double date_named(std::string_view text) {
  if (const std::optional<double> date = parse_date(text)) return *date;
  throw UsageError(fmt::format("'{:.60}' is not a date like 2029-04-13, 2029-04-13T21:46, JD2462240.4 or now", text));
}

std::string format_date(double date, double resolution) {
  using namespace std::chrono;
  if (!(date > 1721426 && date < kLatestDate)) return fmt::format("JD {:.1f}", date);
  const sys_seconds moment{seconds(std::llround((date - kUnixZero) * kDaySeconds))};
  const year_month_day day(floor<days>(moment));
  const hh_mm_ss clock(moment - floor<days>(moment));
  std::string text = fmt::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                                 static_cast<unsigned>(day.day()));
  if (resolution < 0.2) text += fmt::format(" {:02}:{:02}", clock.hours().count(), clock.minutes().count());
  if (resolution < 10 / kDaySeconds) text += fmt::format(":{:02}", clock.seconds().count());
  return text;
}

std::string exact_date(double date) {
  for (const double resolution : {1.0, 0.01, 0.0}) {
    if (std::string text = format_date(date, resolution); parse_date(text) == date) return text;
  }
  return fmt::format("JD{}", date);
}

double date_now() {
  const auto passed = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now().time_since_epoch());
  return kUnixZero + static_cast<double>(passed.count()) / kDaySeconds + kAheadOfUtc;
}

}  // namespace virial
