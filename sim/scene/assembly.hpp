#pragma once

#include "sim/scene/scene.hpp"

namespace virial {

/// Turns a description into bodies, with the physics that suits them. `source` names it in messages.
Scene assemble(const Description& description, const std::string& source, const Given* given, const Ranks& ranks);

}  // namespace virial
