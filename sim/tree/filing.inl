// What a pass over the bodies does for the tree: it notes their bounds, and squeezes their keys into 32 bits.
//
// Sorted keys, the edges, cut the range of keys into 2^bits stretches that hold about as many bodies each. Any edges
// give the same order in the end.
#pragma once

#include "sim/tree/keys.inl"

BEGIN_SHARED

CONSTANT(kBinBits, 4);  // of the bins in a stretch

// Its upper bits, in the order of the numbers.
FUNCTION uint rank_of(Float64 offset) {
  const uint upper = (uint)(bits_of(offset) >> 32U);
  return upper >> 31U ? ~upper : upper | 1U << 31U;
}

FUNCTION void widen_bounds(Bounds* bounds, Body body, Vector origin) {
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const uint rank = rank_of(float64_sub(body.position[axis], origin.axis[axis]));
    bounds->low[axis] = greatest(bounds->low[axis], ~rank);
    bounds->high[axis] = greatest(bounds->high[axis], rank);
  }
}

// Those that lie beyond `inner`.
FUNCTION void report_bounds(GLOBAL Bounds* all, Bounds own, Bounds inner) {
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    if (own.low[axis] > inner.low[axis]) raise_atomically(&all->low[axis], own.low[axis]);
    if (own.high[axis] > inner.high[axis]) raise_atomically(&all->high[axis], own.high[axis]);
  }
}

// To the number of its stretch, and the leading bits of its place in that.
FUNCTION uint squeezed(ulong key, GLOBAL const ulong* edges, uint bits) {
  uint stretch = 0;
  for (uint step = 1U << bits >> 1U; step > 0; step /= 2) stretch += edges[stretch + step] <= key ? step : 0;
  const ulong place = (key - edges[stretch]) << leading_zeros(edges[stretch + 1] - edges[stretch]);
  return (uint)((ulong)stretch << (32 - bits) | place >> (32 + bits));
}

FUNCTION uint bin_of(ulong word, uint bits) { return (uint)(word >> (64 - bits - kBinBits)); }

#define FILING_PARAMETERS Vector grid, GLOBAL const ulong *edges, uint bits, GLOBAL uint *bins, GLOBAL ulong *words

// Counts the body in its bin, and leaves its squeezed key above its place there in the second half of the words.
FUNCTION void file_body(Body body, uint row, uint rows, FILING_PARAMETERS) {
  const ulong word = (ulong)squeezed(morton_key(body, grid, false), edges, bits) << 32U;
  words[(ulong)rows + row] = word | add_atomically(bins + bin_of(word, bits), 1);
}

END_SHARED
