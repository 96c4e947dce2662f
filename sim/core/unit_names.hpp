// Units as people write them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace virial {

/// Powers of each.
struct Dimension {
  int length = 0;
  int time = 0;
  int mass = 0;

  bool operator==(const Dimension&) const = default;
};

inline constexpr Dimension kOfLength{1, 0, 0};
inline constexpr Dimension kOfTime{0, 1, 0};
inline constexpr Dimension kOfMass{0, 0, 1};
inline constexpr Dimension kOfSquaredSpeed{2, -2, 0};
inline constexpr Dimension kOfSpeed{1, -1, 0};
inline constexpr Dimension kOfGravity{3, -2, -1};

inline constexpr double kGravityInSi = 6.6743e-11;

/// What a unit is worth.
struct Measure {
  double si = 1;
  Dimension dimension;
  int hubble = 0;  ///< the power of cosmologists' h in it

  [[nodiscard]] Measure times(const Measure& other, int power = 1) const;
};

/// Such as "kpc", "1e10 Msun/h", "km s^-1", "km * s**-1" or "au_per_day", in any letter case.
std::optional<Measure> parse_unit(std::string_view text);
std::optional<Measure> parse_unit(std::string_view text, Dimension wanted);

/// Of a length, a time or a mass. It parses back to within a thousandth, which is how far the codes' suns differ.
std::string name_unit(const Measure& measure);

/// For messages: "length, such as m, km...".
std::string describe_units(Dimension dimension);

}  // namespace virial
