#pragma once

#include "sim/core/bodies.hpp"

namespace virial {

/// The same system in `count` bodies. Each type of each component keeps its mass, its momentum and its share of the
/// count. Bodies that are individuals (named, with a size, or far heavier than their like) stay as they are, so there
/// may be more than `count`. Throws if all are individuals.
Bodies resample(const Bodies& bodies, std::size_t count, std::uint64_t seed);

}  // namespace virial
