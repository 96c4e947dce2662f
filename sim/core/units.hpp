#pragma once

#include <optional>
#include <string>

namespace virial {

/// What a source counts in. Nothing is converted; a name is empty where it is unknown.
struct Units {
  std::string length;
  std::string time;
  std::string mass;

  /// G, if all three names are known ones.
  [[nodiscard]] std::optional<double> gravity() const;
  /// A length over a time in km/s, if both names are known ones.
  [[nodiscard]] std::optional<double> km_per_second() const;

  bool operator==(const Units&) const = default;
};

/// The known names, for messages.
std::string known_units();

}  // namespace virial
