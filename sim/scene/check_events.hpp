#pragma once

#include "sim/scene/scene.hpp"

namespace virial {

/// Makes it the scene's obstacle if an event is bound to fail for a file, a body or a setting, so that a long run does
/// not find out on the way.
void check_events(Scene& scene);

}  // namespace virial
