#pragma once

#include "sim/settings/choices.hpp"

namespace virial::setting {

inline constexpr Setting<bool> kMerging{[](auto& physics) -> auto& {return physics.merging;
}
, {
  .name = "merging", .label = "Merge on contact", .help = "Bodies that touch one with a size merge with it",
  .has_widget = [](const Physics&, const Contents& contents) { return contents.radii; }
}
}
;

}  // namespace virial::setting
