#pragma once

#include <utility>
#include <vector>

#include "sim/scene/view.hpp"

namespace virial::app {

/// Undoes changes to what is shown, which the run's timeline knows nothing of.
class PictureHistory {
 public:
  struct State {
    Look look;
    std::vector<Caption> captions;

    bool operator==(const State&) const = default;
  };

  /// For a change that the user did not make.
  void accept(State now) { now_ = std::move(now); }
  void clear() { earlier_.clear(); }
  /// When no control is held. `action` stands for the timeline's latest undoable action, or is zero.
  void note(State now, std::uint64_t action) {
    if (now != now_) earlier_.emplace_back(std::exchange(now_, std::move(now)), action);
  }
  /// Whether a change of these came after that action.
  [[nodiscard]] bool comes_first(std::uint64_t action) const {
    return !earlier_.empty() && earlier_.back().second >= action;
  }
  const State& undo() {
    now_ = std::move(earlier_.back().first);
    earlier_.pop_back();
    return now_;
  }

 private:
  State now_;
  std::vector<std::pair<State, std::uint64_t>> earlier_;
};

}  // namespace virial::app
