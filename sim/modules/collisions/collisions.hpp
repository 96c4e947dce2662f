#pragma once

#include "sim/engine/module.hpp"

namespace virial {

/// Bodies that touch one with a radius become part of it, or else the run warns that they met.
std::shared_ptr<const Module> collisions_module();

}  // namespace virial
