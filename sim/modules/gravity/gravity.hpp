// The bodies' own gravity.
#pragma once

#include "sim/engine/module.hpp"

namespace virial {

std::shared_ptr<const Module> gravity_module();

/// With a solver in place of `automatic`.
ForceMethod resolve(ForceMethod method, const Device& device, const Bodies& bodies, std::size_t massive);
ForceMethod choose_solver(ForceMethod method, const Device& device, std::size_t count, std::size_t massive);

/// Without the mass of the weightless parts; the same object if there are none.
std::shared_ptr<const Bodies> sources_of(std::shared_ptr<const Bodies> bodies, const Gravity& gravity);

/// Whether the masses or softenings on the device differ between the two, and what the bodies need for the second.
bool changes_sources(const Bodies& constants, const Gravity& before, const Gravity& after);
void adapt_sources(Bodies& bodies, const Gravity& before, const Gravity& after);

}  // namespace virial
