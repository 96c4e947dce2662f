#pragma once

#include <complex>
#include <vector>

#include "sim/core/ranks.hpp"

namespace virial {

/// Values on a periodic grid, with x running fastest, or their waves.
using Cube = std::vector<std::complex<float>>;

enum class Toward : bool { waves, places };

/// In place, for any side, and without scaling. Each rank holds its own range of the planes along z.
void transform_cube(Cube& cube, int side, Toward toward, const Ranks& ranks = {});

/// The number of the wave that an index along an axis holds.
constexpr int wave_at(int index, int side) { return 2 * index > side ? index - side : index; }

}  // namespace virial
