// The real sky in a scene's units, which have an epoch.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/scene/description.hpp"

namespace virial {

/// G, with the ephemeris's mass of the Sun for the unit's nominal one.
double solar_gravity_in(const Units& units);

/// Throws if the units have no epoch.
Bodies solar_system_in(const Units& units, double time);

/// Of a component that is `real`, from what solar_system_in() gave.
Bodies make_real_body(const Component& part, const Bodies& system, const Ranks& ranks = {});

/// The position and velocity about the Sun at `time`, of a small body that had these elements at a date.
std::pair<Vec3, Vec3> carried_from_epoch(const Elements& elements, double epoch, const Units& units, double time);

/// Where a catalogue's origin goes: to the Sun among the `others`, or to the Sun's place in a field that is the Milky
/// Way. A component that is placed keeps its own.
Placement origin_of(const CatalogueFacts& catalogue, const Component& part, const Bodies& others,
                    std::span<const FixedField> fields, const Units& units);

}  // namespace virial
