#pragma once

#include <array>

#include "sim/io/body_file.hpp"
#include "sim/io/text_columns.hpp"
#include "sim/io/text_lines.hpp"

namespace virial {

/// A body's value for one of the roles up to birth.
inline double& value_of(Bodies& bodies, std::size_t body, Role role) {
  if (role == Role::mass) return bodies.mass[body];
  if (role == Role::energy) return bodies.gas[body].energy;
  if (role == Role::birth) return bodies.gas[body].birth;
  if (role == Role::radius) return bodies.globes[body].radius;
  if (role == Role::softening) return bodies.softening[body];
  return (role <= Role::z ? bodies.position : bodies.velocity)[body][(static_cast<int>(role) + 2) % 3];
}

/// Reads a table's numbers. What 1,234 or 1.234 means is known only once all the others have been seen.
class TableNumbers {
 public:
  explicit TableNumbers(const Lines& lines) : lines_(lines) {}

  double read(std::string_view field, std::size_t body, Role role);
  /// Throws if the marks contradict each other, or leave a doubt.
  void settle(BodyFile& file) const;

 private:
  struct Example {
    std::size_t line = 0;
    std::string text;
  };

  void take_as_thousands(Bodies& bodies, DecimalMark mark) const;

  const Lines& lines_;
  std::array<Example, 5> examples_;  // the first number with each DecimalMark
  bool has_groups_ = false;
  std::vector<std::uint32_t> doubts_;  // for each body, a bit for each role and each of the two doubtful marks
};

}  // namespace virial
