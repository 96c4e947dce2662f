#pragma once

#include <algorithm>
#include <chrono>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace virial {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// The seconds so far; then starts again.
  double lap() {
    const Clock::time_point before = std::exchange(start_, Clock::now());
    return std::chrono::duration<double>(start_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Where steps spend their time and how much work they do, summed by name in order of first mention.
class Profile {
 public:
  using Totals = std::vector<std::pair<std::string, double>>;

  /// Books the time since the previous phase ended.
  void end_phase(std::string_view name) { add(seconds_, name, stopwatch_.lap()); }
  void count(std::string_view name, double amount) { add(counts_, name, amount); }

  [[nodiscard]] const Totals& seconds() const { return seconds_; }
  [[nodiscard]] const Totals& counts() const { return counts_; }

 private:
  static void add(Totals& totals, std::string_view name, double amount) {
    const auto found = std::find_if(totals.begin(), totals.end(), [name](auto& entry) { return entry.first == name; });
    (found != totals.end() ? *found : totals.emplace_back(name, 0)).second += amount;
  }

  Stopwatch stopwatch_;
  Totals seconds_;
  Totals counts_;
};

}  // namespace virial
