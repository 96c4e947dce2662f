// The physics for plain floats and doubles.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

#include "sim/physics/terms.inl"

#include "sim/physics/pair.inl"

#include "sim/physics/expansion.inl"

#include "sim/physics/walk_rules.inl"

END_SHARED
