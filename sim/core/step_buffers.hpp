#pragma once

#include <array>
#include <utility>

namespace virial {

/// Two copies of a back end's state, so that a step can be undone without having copied anything.
template <class State>
class StepBuffers {
 public:
  StepBuffers(State committed, State spare) : states_{std::move(committed), std::move(spare)} {}

  /// The open step's state, or else the committed one.
  State& current() { return states_[current_]; }

  /// Opens a step if none is open. The caller must then write all of the returned state.
  State& open() { return states_[current_ = 1 - committed_]; }

  void commit() { committed_ = current_; }
  void roll_back() { current_ = committed_; }

 private:
  std::array<State, 2> states_;
  unsigned committed_ = 0;
  unsigned current_ = 0;
};

}  // namespace virial
