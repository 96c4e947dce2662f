#pragma once

#include "app/view/appearance.hpp"

namespace virial::app {

inline constexpr int kUnseenGroup = render::kGroups - 1;

/// Needs the appearance's scales, markers and kind of gas, and gives the markers their tints.
std::vector<render::BodyStyle> choose_styles(const Bodies& bodies, Appearance& appearance, bool live_gas);

void restyle(render::BodyStyle& style, const PartLook& look);

}  // namespace virial::app
