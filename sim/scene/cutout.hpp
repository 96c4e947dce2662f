// Whether a cosmological file is a whole box, or something cut from one.
#pragma once

#include "sim/io/body_file.hpp"

namespace virial {

/// Gadget's initial conditions often leave the box to a file of parameters. This gives it the cube of a round side that
/// its bodies fill, if there is one.
void guess_box(BodyFile& file);

bool fills_its_box(const BodyFile& file);

/// Makes it an isolated system, which is whole across the box's edges. If it `converts`, its lengths become physical,
/// and its velocities too, with Hubble's flow about its centre of mass.
void cut_out(BodyFile& file, bool converts);

}  // namespace virial
