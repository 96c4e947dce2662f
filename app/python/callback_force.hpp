#pragma once

#include "app/python/binding.hpp"
#include "sim/engine/module.hpp"

namespace virial::python {

/// `function(time, position, velocity)` gets and returns packed float64: Buffers and a buffer, or `on_device` DLPack's
/// arrays and a capsule. The velocities are None unless they are used. The caller keeps the function alive.
std::shared_ptr<const Module> callback_force(py::handle function, bool uses_velocities, bool on_device);

}  // namespace virial::python
