#pragma once

#include "sim/scene/scene.hpp"

namespace virial::app {

/// The part of a scene that says how it is shown. It can change while the run goes on.
struct Staging {
  Look look;
  std::vector<Cue> cues;  ///< with the looks of events among them
  std::vector<Caption> captions;
  std::vector<Keyframe> path;
  std::vector<PaceKey> pace;
  Film film;

  /// Events that hold nothing but a look are left out of the scene.
  static Staging take_from(Description& scene);
  void apply_to(Description& scene) const;

  bool operator==(const Staging&) const = default;
};

}  // namespace virial::app
