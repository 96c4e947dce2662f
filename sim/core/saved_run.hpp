#pragma once

#include "sim/core/parameters.hpp"
#include "sim/core/reference_frame.hpp"
#include "sim/core/units.hpp"

namespace virial {

/// What a run needs besides its bodies to go on exactly as if it had never stopped.
struct SavedRun {
  Physics physics;
  ReferenceFrame frame;
  double time_remainder = 0;
  std::uint64_t steps = 0;
  Units units;
  std::string pending_events;  ///< the scene's events that are still to come, as TOML; empty if there are none
  std::vector<std::uint64_t> splitters;  ///< between the keys of several ranks, as balance() gives them
  std::uint64_t id = 0;                  ///< a hash of how the run began, which resuming keeps; 0 if it is not known
};

}  // namespace virial
