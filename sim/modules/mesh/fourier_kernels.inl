// From the mesh's masses to its field, by Fourier transforms of radix 2, which no library offers on all devices.
//
// A Quad holds two complex numbers, which end as four real ones: an acceleration and a potential. Waves stay in the
// order of their reversed bits. For each place along an axis, `waves` has the cosine and sine of that share of a turn,
// the number of the wave that is held there, and what undoes the two splines' blurring of it.
#pragma once

#include "sim/compute/subgroup.inl"

BEGIN_SHARED

// A subgroup's values: those of one line, or of a few neighbours in turn.
CONSTANT(kLineRoom, 512);

FUNCTION Quad turned(Quad value, float cosine, float sine) {
  return quad(value.x * cosine - value.y * sine, value.x * sine + value.y * cosine, value.z * cosine - value.w * sine,
              value.z * sine + value.w * cosine);
}

FUNCTION Quad added(Quad a, Quad b, float sign) {
  return quad(a.x + sign * b.x, a.y + sign * b.y, a.z + sign * b.z, a.w + sign * b.w);
}

FUNCTION void transform_tile(LOCAL Quad* tile, uint side, GLOBAL const Quad* waves, bool forward) {
  const uint line_bits = lowest_bit((uint)kLineRoom) - lowest_bit(side);
  for (uint round = 0; round < lowest_bit(side); ++round) {
    const uint level = forward ? lowest_bit(side) - 1 - round : round;
    const uint gap = 1U << (level + line_bits);
    sync_subgroup();
    UNROLL_BY(4)
    for (uint pair = subgroup_lane(); pair < kLineRoom / 2; pair += kSubgroup) {
      const uint within = pair & (gap - 1);
      const uint first = 2 * pair - within;
      const Quad turn = load_constant(waves + (within >> line_bits) * (side >> (level + 1)));
      const Quad a = tile[first];
      const Quad b = forward ? tile[first + gap] : turned(tile[first + gap], turn.x, turn.y);
      tile[first] = added(a, b, 1);
      tile[first + gap] = forward ? turned(added(a, b, -1), turn.x, -turn.y) : added(a, b, -1);
    }
  }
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

// Five passes: forward along x and y, there and back along z, and back along y and x.
SUBGROUP_KERNEL(transform_lines, uint side, uint pass, GLOBAL const Quad* waves, GLOBAL const float* greens,
                GLOBAL const ulong* masses, GLOBAL Quad* values) {
  SHARED Quad tile[kLineRoom];
  const uint axis = pass < 3 ? pass : 4 - pass;
  UNROLL_BY(8)
  for (uint i = subgroup_lane(); i < kLineRoom; i += kSubgroup) {
    const uint cell = cell_in_tile(SUBGROUP_INDEX, i, side, axis);
    tile[i] = pass == 0 ? quad((float)(long)masses[cell], 0, 0, 0) : values[cell];
  }
  if (pass <= 2) transform_tile(tile, side, waves, true);
  for (uint i = subgroup_lane(); pass == 2 && i < kLineRoom; i += kSubgroup)
    tile[i] = field_of_wave(tile[i], cell_in_tile(SUBGROUP_INDEX, i, side, axis), side, waves, greens);
  if (pass >= 2) transform_tile(tile, side, waves, false);
  UNROLL_BY(8)
  for (uint i = subgroup_lane(); i < kLineRoom; i += kSubgroup)
    values[cell_in_tile(SUBGROUP_INDEX, i, side, axis)] = tile[i];
}

END_SHARED
