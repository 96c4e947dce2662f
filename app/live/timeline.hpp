#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/live/journal.hpp"
#include "app/measure/measures.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// What a live run keeps besides its Run. A checkpoint restores it whole.
struct LiveState : Measures {
  RunSpec spec;
  Physics scene_physics;  ///< what the spec's choices lie over
  std::shared_ptr<const Appearance> appearance;
  Pose first_view;
  double first_time = 0;
  bool resampled = false;
  std::size_t edits_done = 0;
};

struct TimelineMark {
  std::uint64_t id = 0;
  double time = 0;
  double seconds = 0;  ///< on the scene's clock
  std::size_t edits_done = 0;
  bool is_before_edit = false;
};

/// Checkpoints in the order that they were taken, within a budget of memory.
class Timeline {
 public:
  struct Entry {
    Checkpoint state;
    LiveState live;
    std::shared_ptr<Journal> journal;
    std::size_t journal_size = 0;
    TimelineMark mark;
    double weight = 1;  ///< how many checkpoints it stands for, after thinning
    std::optional<Checkpoint> comparison_run;
  };

  explicit Timeline(std::size_t budget) : budget_(budget) {}

  /// Thins the checkpoints until one of these bodies fits, and returns whether it does. Old ones thin out first,
  /// and the one with the id `spared` never does.
  bool make_room(const Bodies* constants, std::uint64_t spared = 0);
  void add(Entry entry);
  void mark_last_as_before_edit();
  void clear() { entries_.clear(); }
  /// Null if it has been thinned out.
  [[nodiscard]] const Entry* find(std::uint64_t id) const;
  void drop_after(std::uint64_t id);

  [[nodiscard]] std::vector<TimelineMark> marks() const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  [[nodiscard]] bool has_room(const Bodies* constants) const;

  std::size_t budget_;
  std::uint64_t next_id_ = 1;
  std::vector<Entry> entries_;
};

}  // namespace virial::app
