// A method that was a default gives way to what happens during a run. These rules look only at the present state and at
// what was chosen, so that they act alike live, in a take and after a resume.
#pragma once

#include "sim/integrate/simulation.hpp"
#include "sim/scene/scene.hpp"

namespace virial {

/// For an event's settings.
Physics physics_after(const Event& event, const Simulation& simulation, const Progress& progress);

/// For the bodies that are added as this part. They may get a softening of their own.
Physics physics_with(Bodies& newcomers, const Component& part, Simulation& simulation, const Progress& progress);

/// For bodies that replace the run's.
Physics physics_for(const Bodies& edited, const Simulation& simulation, const Progress& progress);

}  // namespace virial
