#pragma once

#include "sim/engine/module.hpp"

namespace virial {

/// A periodic box, and its cosmic expansion. It comes last, as it accounts for the work of all others.
std::shared_ptr<const Module> box_module();

}  // namespace virial
