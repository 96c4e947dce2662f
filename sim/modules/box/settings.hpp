#pragma once

#include "sim/settings/choices.hpp"

namespace virial::setting {

inline constexpr Setting<Boundary> kBoundary{[](auto& physics) -> auto& {return physics.gravity.method.boundary;
}
, { .name = "boundary", .help = "Of space; a cosmological box also expands if it is periodic", .is_live = false }
}
;

inline constexpr Setting<double> kBox{[](auto& physics) -> auto& {return physics.gravity.box;
}
, {
  .name = "box", .attribute = "BoxSide", .help = "The side of a periodic box, where the source has none",
  .range = kAnyLength, .is_live = false
}
}
;

}  // namespace virial::setting
