#pragma once

#include <memory>

#include "sim/core/diagnostics.hpp"
#include "sim/core/saved_run.hpp"

namespace virial {

class PhysicsChoices;
struct Look;
struct SceneInfo;

/// Which scene a run follows, and how far its events have brought it.
struct Progress {
  std::shared_ptr<const SceneInfo> info;
  std::uint64_t first_step = 0;
  std::size_t first_count = 0;
  std::size_t next_event = 0;
  int steps_per_frame = 1;
  double seconds = 0;  ///< of film
  std::shared_ptr<const Look> look;
  std::size_t next_cue = 0;
  std::shared_ptr<const PhysicsChoices> chosen;  ///< at the start or by an event, as against the defaults
};

/// A whole run in host memory.
struct Checkpoint {
  std::shared_ptr<const Bodies> constants;  ///< all but positions and velocities; shared while the bodies are the same
  Bodies bodies;                            ///< their state, as with_state() takes it
  SavedRun run;
  Ledger ledger;
  Progress progress;  ///< a Simulation leaves this to its Run
};

}  // namespace virial
