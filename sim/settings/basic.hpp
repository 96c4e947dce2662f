// The settings that every run has.
#pragma once

#include "sim/settings/choices.hpp"

namespace virial::setting {

inline constexpr Setting<double> kDt{[](auto& physics) -> auto& {return physics.dt;
}
, {
  .name = "dt", .attribute = "StepSize", .label = "Step size",
  .help = "Step size, like 0.01 or 0.5Myr; negative runs backwards", .range = {
    .dimension = kOfTime
  }
}
}
;

inline constexpr Setting<double> kSoftening{[](auto& physics) -> auto& {return physics.gravity.softening;
}
, {
  .name = "softening", .label = "Softening", .help = "Plummer length within which gravity fades, like 0, 0.05 or 50pc",
  .range = {
    0,
    DBL_MAX,
    kOfLength
  }
}
}
;

inline constexpr Setting<bool> kOwnSoftening{[](auto& physics) -> auto& {return physics.gravity.method.own_softening;
}
, {
  .name = "own_softening", .label = "Each body's own softening",
  .help = "Each body has the softening that its scene or file gives it"
}
}
;

inline constexpr Setting<double> kGravity{[](auto& physics) -> auto& {return physics.gravity.constant;
}
, {
  .name = "gravity", .label = "G", .help = "The gravitational constant; no file is then converted", .range = { 0 }
}
}
;

inline constexpr Setting<Integrator> kIntegrator{[](auto& physics) -> auto& {return physics.integrator;
}
, {
  .name = "integrator", .label = "Integrator",
  .help =
      "Second order, fourth order, adaptive for a few masses, Wisdom-Holman for planets, a step for each body, or "
      "hybrid for close encounters among many"
}
}
;

inline constexpr Setting<std::vector<Part>> kWeightless{[](auto& physics) -> auto& {return physics.gravity.weightless;
}
, { .name = "weightless", .help = "Parts that feel gravity and exert none, like halo or '2 disc'" }
}
;

inline constexpr Setting<Solver> kSolver{[](auto& physics) -> auto& {return physics.gravity.method.solver;
}
, { .name = "solver", .label = "Solver", .help = "Sum every pair, or use the fast multipole method" }
}
;

inline constexpr Setting<Accuracy> kAccuracy{[](auto& physics) -> auto& {return physics.gravity.method.accuracy;
}
, {
  .name = "accuracy", .label = "Accuracy",
  .help = "Median force errors within 2e-3, 7e-4 or 1e-4; also of wisdom-holman"
}
}
;

inline constexpr Setting<Precision> kPrecision{[](auto& physics) -> auto& {return physics.gravity.method.precision;
}
, { .name = "precision", .label = "Precision", .help = "Of direct summation" }
}
;

}  // namespace virial::setting
