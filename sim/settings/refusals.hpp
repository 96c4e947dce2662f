// What does not combine, and why.
#pragma once

#include <string>

#include "sim/core/parameters.hpp"

namespace virial {

/// A run, as far as it is known.
struct Circumstances {
  const Physics& physics;
  bool has_ranks = false;
  std::size_t bodies = 0;     ///< 0 while their number is not known
  bool needs_device = false;  ///< a module has no form that the host's integrators could use
};

/// What shows only in a command or a file.
enum class Refused : std::uint8_t {
  by_physics,
  gas_on_ranks,
  command_on_ranks,
  edits_on_ranks,
  film_extras_on_ranks,
  pipe_on_ranks,
  large_input_on_ranks,
  large_output_on_ranks,
  thinning_on_ranks,
  large_analysis_on_ranks
};

/// Throws for the first thing that is refused.
void require_combinable(const Circumstances& run);
[[noreturn]] void refuse(Refused what);

/// The manual's table.
std::string refusals_as_markdown();

}  // namespace virial
