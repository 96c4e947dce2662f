// Dates are Julian dates in TDB, the time scale of ephemerides. The calendar is Gregory's, in all centuries.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace virial {

inline constexpr double kJ2000 = 2451545;
inline constexpr double kModifiedJulianZero = 2400000.5;
inline constexpr double kDaySeconds = 86400;
/// TDB less UTC since 2017, in days.
inline constexpr double kAheadOfUtc = 69.184 / kDaySeconds;

/// The day may have a fraction. Unset if the calendar has no such day.
std::optional<double> julian_date(int year, int month, double day);

/// Such as "2029-04-13T21:46", "2029/4/13", "13 April 2029", "2029-Apr-13.9", "JD2462240.4", "MJD 62239.9", "J2000" or
/// "now". A closing "Z" or "UTC" is honoured. A bare number is no date, nor is one whose day and month could be
/// swapped.
std::optional<double> parse_date(std::string_view text);
/// Throws UsageError for what is none.
double date_named(std::string_view text);

/// As "2029-04-13 21:46", without the fields that are much finer than `resolution`, which is in days.
std::string format_date(double date, double resolution = 0);
/// Text that reads back exactly.
std::string exact_date(double date);

double date_now();

}  // namespace virial
