// Which physics suits which bodies and devices.
#pragma once

#include <memory>

#include "sim/core/device.hpp"
#include "sim/core/parameters.hpp"

namespace virial {

/// With a solver in place of `automatic`.
ForceMethod resolve(ForceMethod method, const Device& device, const Bodies& bodies, std::size_t massive);

ForceMethod choose_solver(ForceMethod method, const Device& device, std::size_t count, std::size_t massive);

/// Of bodies with mass.
std::size_t most_massive_for(Integrator integrator);

/// Why its gas can have no pressure; empty if it can.
std::string fault_of_gas(const Bodies& bodies);

/// Each throws what stands in the way of a run.
void validate_for(const Physics& physics, const Device& device, std::size_t massive);
void check_gas(const Bodies& bodies);

/// Without the mass of the weightless parts; the same object if there are none.
std::shared_ptr<const Bodies> pulling_of(std::shared_ptr<const Bodies> bodies, const Gravity& gravity);

}  // namespace virial
