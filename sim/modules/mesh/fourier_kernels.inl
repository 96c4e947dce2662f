// From the mesh's masses to its field, by Fourier transforms, which no library offers on all devices.
//
// A Quad holds two complex numbers, which end as four real ones: an acceleration and a potential. Waves stay in the
// order of their reversed bits. For each place along an axis, `waves` has the cosine and sine of that share of a turn,
// the number of the wave that is held there, and what undoes the two splines' blurring of it.
#pragma once

#include "sim/modules/mesh/stencil.inl"

BEGIN_SHARED

// A subgroup's values: those of one line, or of a few neighbours in turn.
CONSTANT(kLineRoom, 512);
// A lane takes its values through so many levels of butterflies in its registers.
CONSTANT(kFourierBits, kSubgroup > 1 ? 4 : 3);
CONSTANT(kFourierRadix, 1 << kFourierBits);

// Spreads the lanes' values over the banks of the common memory.
FUNCTION uint padded(uint i) { return kSubgroup > 1 ? i + i / kFourierRadix : i; }

FUNCTION Quad turned(Quad value, float cosine, float sine) {
  return quad(value.x * cosine - value.y * sine, value.x * sine + value.y * cosine, value.z * cosine - value.w * sine,
              value.z * sine + value.w * cosine);
}

// The butterflies of the levels from `first` to before `end`, which are among the kFourierBits from `lowest` on.
FUNCTION void transform_levels(LOCAL Quad* tile, uint side, GLOBAL const Quad* waves, bool forward, uint lowest,
                               uint first, uint end) {
  const uint line_bits = lowest_bit((uint)kLineRoom) - lowest_bit(side);
  const uint gap = 1U << (lowest + line_bits);
  for (uint set = subgroup_lane(); set < kLineRoom / kFourierRadix; set += kSubgroup) {
    const uint within = set & (gap - 1);
    const uint start = (set - within) * kFourierRadix + within;
    Quad values[kFourierRadix];
    UNROLL
    for (uint k = 0; k < kFourierRadix; ++k) values[k] = tile[padded(start + k * gap)];
    UNROLL
    for (uint round = 0; round < kFourierBits; ++round) {
      const uint bit = forward ? kFourierBits - 1 - round : round;
      if (lowest + bit < first || lowest + bit >= end) continue;
      UNROLL
      for (uint pair = 0; pair < kFourierRadix / 2; ++pair) {
        const uint below = pair & ((1U << bit) - 1);
        const uint low = 2 * pair - below;
        const uint high = low + (1U << bit);
        const Quad turn =
            load_constant(waves + ((within >> line_bits) + (below << lowest)) * (side >> (lowest + bit + 1)));
        const Quad a = values[low];
        const Quad b = forward ? values[high] : turned(values[high], turn.x, turn.y);
        values[low] = plus_times(a, 1, b);
        values[high] = forward ? turned(plus_times(a, -1, b), turn.x, -turn.y) : plus_times(a, -1, b);
      }
    }
    UNROLL
    for (uint k = 0; k < kFourierRadix; ++k) tile[padded(start + k * gap)] = values[k];
  }
}

// Of `levels` in all, which may be none.
FUNCTION void transform_tile(LOCAL Quad* tile, uint side, GLOBAL const Quad* waves, bool forward, uint levels) {
  uint done = 0;
  do {
    const uint count = least(kFourierBits, levels - done);
    const uint first = forward ? levels - done - count : done;
    sync_subgroup();
    if (count > 0)
      transform_levels(tile, side, waves, forward, least(first, levels - kFourierBits), first, first + count);
    done += count;
  } while (done < levels);
  sync_subgroup();
}

// Of the tile's ith value, when the lines run along `axis`.
FUNCTION uint cell_in_tile(uint tile, uint i, uint side, uint axis) {
  const uint bits = lowest_bit(side);
  const uint line_bits = lowest_bit((uint)kLineRoom) - bits;
  const uint line = (tile << line_bits) + (i & ((1U << line_bits) - 1));
  const uint below = line & ((1U << axis * bits) - 1);
  return ((line - below) << bits) + (i >> line_bits << axis * bits) + below;
}

FUNCTION Quad field_of_wave(Quad mass, uint cell, uint side, GLOBAL const Quad* waves, GLOBAL const float* greens) {
  float wave2 = 0;
  float factor = 1;
  float k[3];
  UNROLL
  for (uint axis = 0; axis < 3; ++axis) {
    const Quad wave = load_constant(waves + (cell >> axis * lowest_bit(side) & (side - 1)));
    wave2 += wave.z * wave.z;
    factor *= wave.w;
    k[axis] = 2 * wave.z == -(float)side ? 0 : wave.z * (6.28318531F / (float)side);
  }
  factor *= greens[(uint)wave2];
  const float real = factor * mass.x;
  const float imaginary = factor * mass.y;
  return quad(-k[0] * imaginary - k[1] * real, k[0] * real - k[1] * imaginary, -(k[2] + 1) * imaginary,
              (k[2] + 1) * real);
}

// Five passes: forward along x and y, there and back along z, and back along y and x. In the first two, the lower half
// of the mesh holds the upper half too, as the second complex number.
SUBGROUP_KERNEL(transform_lines, uint side, uint pass, GLOBAL const Quad* waves, GLOBAL const float* greens,
                GLOBAL const ulong* masses, GLOBAL Quad* values) {
  SHARED Quad tile[kLineRoom + kLineRoom / kFourierRadix];
  const uint axis = pass < 3 ? pass : 4 - pass;
  const uint upper = side * side * side / 2;
  UNROLL_BY(8)
  for (uint i = subgroup_lane(); i < (pass == 2 ? kLineRoom / 2 : kLineRoom); i += kSubgroup) {
    const uint cell = cell_in_tile(SUBGROUP_INDEX, i, side, axis);
    const Quad value = pass == 0 ? quad((float)(slong)masses[cell], 0, (float)(slong)masses[upper + cell], 0)
                                 : values[index_of_value(cell, side)];
    tile[padded(i)] = value;
    if (pass == 2) tile[padded(kLineRoom / 2 + i)] = quad(value.z, value.w, 0, 0);
  }
  transform_tile(tile, side, waves, true, pass <= 2 ? lowest_bit(side) : 0);
  for (uint i = subgroup_lane(); pass == 2 && i < kLineRoom; i += kSubgroup)
    tile[padded(i)] = field_of_wave(tile[padded(i)], cell_in_tile(SUBGROUP_INDEX, i, side, axis), side, waves, greens);
  transform_tile(tile, side, waves, false, pass >= 2 ? lowest_bit(side) : 0);
  UNROLL_BY(8)
  for (uint i = subgroup_lane(); i < kLineRoom; i += kSubgroup)
    values[index_of_value(cell_in_tile(SUBGROUP_INDEX, i, side, axis), side)] = tile[padded(i)];
}

END_SHARED
