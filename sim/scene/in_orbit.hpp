#pragma once

#include "sim/scene/description.hpp"

namespace virial {

/// For a component that orbits some of the `others`, at their time. It is put in its place.
Bodies make_in_orbit(const Component& model, const Sampling& sampling, const Bodies& others, const Units& units);

}  // namespace virial
