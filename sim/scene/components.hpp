// One component of a scene into bodies.
#pragma once

#include "sim/io/body_file.hpp"
#include "sim/scene/description.hpp"

namespace virial {

/// Of a model, with its defaults. The size is the scale radius, for a galaxy its disc's.
double mass_of(const Component& model);
double size_of(const Component& model);
Figure figure_of(const Component& body);

/// A model at rest at the origin.
Bodies make_model(const Component& model, Sampling sampling);
/// The component's own, if it has one. A galaxy's parts keep theirs.
void give_softening(const Component& part, Bodies& bodies);

/// At most `sampling.count` of a file's bodies. With a mass or size, they are centred and scaled to it, and their
/// velocities keep the same balance under `sampling.gravity`.
Bodies take_from_file(const Component& part, BodyFile file, const Sampling& sampling);

/// Reads a component's file, and if the scene converts brings it to `units`, unless those are still to be chosen
/// (null).
BodyFile read_component(const Component& part, const Units* units, const Description& scene, Selection selection,
                        const Ranks& ranks = {});

}  // namespace virial
