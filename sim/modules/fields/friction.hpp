#pragma once

#include "sim/engine/engine.hpp"

namespace virial {

/// The dynamical friction of fixed fields. Each body feels that of its own mass, and the bodies that a component holds
/// together also that of its bound mass.
std::unique_ptr<Updater> make_friction(Engine& engine, const Bodies& constants, const Gravity& gravity);

}  // namespace virial
