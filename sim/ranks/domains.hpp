// Each of several ranks owns a range of Morton keys, on a grid about the origin of the run's frame. Forces are right
// wherever the bodies are held; holding them by their keys is what keeps the ghosts few.
#pragma once

#include "sim/core/field.hpp"
#include "sim/core/shares.hpp"
#include "sim/state/transfer.hpp"

namespace virial {

/// The first key of each rank after the first, in two words.
using Splitters = std::vector<std::uint64_t>;

/// So that all ranks get about the same `work`, which this one's bodies have cost. Rows must be in the tree's order.
Splitters balance(Store& store, const ReferenceFrame& frame, double work);

/// The bodies whose keys are another rank's.
class Migrants {
 public:
  Migrants(Store& store, const Splitters& splitters, const ReferenceFrame& frame);

  /// Between steps, with all their columns. If it throws before they are sent, nothing has changed.
  void send_home();

 private:
  Store& store_;
  std::vector<unsigned> rows_;
  std::vector<unsigned> goals_;  // one more than the ranks
};

/// Bodies that change ranks take their identities along, in a column.
void write_identities(Store& store, const Bodies& bodies);
/// The rank's present bodies, without positions and velocities. `like` is any domain of the same system.
Bodies read_constants(Store& store, Transfer& transfer, const Bodies& like);

/// Collective. `read` gives the motion of some of this rank's bodies, by their numbers.
std::vector<Motion> gather_motion(Store& store, std::span<const std::uint32_t> places,
                                  const std::function<std::vector<Motion>(std::span<const std::uint32_t>)>& read);

}  // namespace virial
