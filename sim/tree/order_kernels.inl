// Puts the bodies in the order of their keys, and of their numbers where those are equal.
//
// The sort takes words of 32 bits to sort by, above a row. The quick way makes do with one sort: it squeezes the keys
// into those bits, keeping their order, and then settles the few ties. The thorough way sorts by all of a key in turn.
#pragma once

#include "sim/tree/keys.inl"

BEGIN_SHARED

CONSTANT(kStretchBits, 10);
CONSTANT(kMostSamples, (1 << kStretchBits) - 1);
CONSTANT(kLongestTie, 1024);

KERNEL(find_bounds, GLOBAL const Body* bodies, uint count, Vector origin, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(own);
  uint low[3] = {0, 0, 0};
  uint high[3] = {0, 0, 0};
  FOR_SHARE(row, own, count) {
    const Body body = bodies[row];
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const uint upper = (uint)(bits_of(float64_sub(body.position[axis], origin.axis[axis])) >> 32U);
      const uint rank = upper >> 31U ? ~upper : upper | 1U << 31U;
      low[axis] = greatest(low[axis], ~rank);
      high[axis] = greatest(high[axis], rank);
    }
  }
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    raise_atomically(&summary->low[axis], low[axis]);
    raise_atomically(&summary->high[axis], high[axis]);
  }
}

KERNEL(sample_keys, GLOBAL const Body* bodies, uint count, Vector grid, GLOBAL ulong* samples) {
  TAKE_ITEM(i);
  samples[i] = morton_key(bodies[(ulong)i * count / items], grid, false);
}

// A rank's keys may begin and end amid a crowd, which would all tie in the vast stretches beyond the outermost samples.
// So eight samples give way to fences at growing distances from those.
KERNEL(fence_samples, uint count, GLOBAL ulong* samples) {
  TAKE_ITEM(only);
  ulong low = samples[only];
  ulong high = low;
  for (uint i = 1; i < count; ++i) {
    low = samples[i] < low ? samples[i] : low;
    high = samples[i] > high ? samples[i] : high;
  }
  const ulong last = ((ulong)1 << 3 * kAxisBits) - 1;
  for (uint i = 0; i < 4; ++i) {
    const ulong distance = (ulong)1 << (33 + 7 * i);
    samples[(2 * i + 1) * count / 9] = low > distance ? low - distance : 0;
    samples[(2 * i + 2) * count / 9] = last - high > distance ? high + distance : last;
  }
}

// The sorted samples cut the range of keys into stretches that hold about as many bodies each.
KERNEL(cut_stretches, GLOBAL const ulong* samples, GLOBAL ulong* edges) {
  TAKE_ITEM(i);
  const ulong own = samples[i];
  uint rank = 0;
  UNROLL_BY(16)
  for (uint j = 0; j < items; ++j) rank += (samples[j] < own) | ((samples[j] == own) & (j < i));
  edges[1 + rank] = own;
  if (i > 0) return;
  edges[0] = 0;
  edges[items + 1] = (ulong)1 << 3 * kAxisBits;
}

// To the number of its stretch, and the leading bits of its place in that.
KERNEL(squeeze_keys, GLOBAL const Body* bodies, Vector grid, GLOBAL const ulong* edges, uint samples,
       GLOBAL ulong* words) {
  TAKE_ITEM(row);
  const ulong key = morton_key(bodies[row], grid, false);
  uint stretch = 0;
  for (uint step = (samples + 1) / 2; step > 0; step /= 2) stretch += edges[stretch + step] <= key ? step : 0;
  const ulong place = (key - edges[stretch]) << leading_zeros(edges[stretch + 1] - edges[stretch]);
  words[row] = ((ulong)stretch << (32 - kStretchBits) | place >> (32 + kStretchBits)) << 32U | row;
}

FUNCTION bool are_tied(ulong a, ulong b) { return (a ^ b) >> 32U == 0; }

FUNCTION bool breaks_tie_first(GLOBAL const Body* bodies, Vector grid, GLOBAL const uint* body_of_row, uint a, uint b) {
  const ulong first = morton_key(bodies[a], grid, true);
  const ulong second = morton_key(bodies[b], grid, true);
  return first != second ? first < second : body_of_row[a] < body_of_row[b];
}

// Gives each class of softening a cube of its own among 4 by 4 by 4, for the keys alone, so that few cells mix classes.
KERNEL(part_classes, GLOBAL const Body* bodies, GLOBAL const uint* classes, Float64 side, GLOBAL Body* parted) {
  TAKE_ITEM(row);
  Body body = bodies[row];
  for (uint axis = 0; axis < 3; ++axis)
    body.position[axis] =
        float64_add(body.position[axis], float64_mul(side, to_float64((float)(classes[row] >> 2 * axis & 3))));
  parted[row] = body;
}

// Each body finds its rank among those that it ties with, and leaves its row and coarse key there.
KERNEL(settle_ties, GLOBAL const Body* bodies, Vector grid, GLOBAL const uint* body_of_row, GLOBAL ulong* words,
       GLOBAL uint* rows, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(i);
  fetch_ahead(bodies + (uint)words[least(i + 24, items - 1)]);
  const ulong word = words[i];
  const uint row = (uint)word;
  const ulong key = morton_key(bodies[row], grid, false);
  uint first = i;
  uint end = i + 1;
  if ((i > 0 && are_tied(words[i - 1], word)) || (end < items && are_tied(words[end], word))) {
    const bool is_long = (i >= kLongestTie && are_tied(words[i - kLongestTie], word)) ||
                         (i + kLongestTie < items && are_tied(words[i + kLongestTie], word));
    while (!is_long && first > 0 && are_tied(words[first - 1], word)) --first;
    while (!is_long && end < items && are_tied(words[end], word)) ++end;
    uint rank = 0;
    uint equal = 0;
    for (uint j = first; j < end && equal < kLeafBodies; ++j) {
      if (j == i) continue;
      const uint other = (uint)words[j];
      const ulong other_key = morton_key(bodies[other], grid, false);
      equal += other_key == key ? 1 : 0;
      rank += other_key < key || (other_key == key && breaks_tie_first(bodies, grid, body_of_row, other, row)) ? 1 : 0;
    }
    raise_atomically(&summary->long_ties, (uint)is_long | (uint)(end - first > kLongestTie / 16));
    if (is_long || equal == kLeafBodies) raise_atomically(&summary->too_many_ties, 1);
    first += rank;
  }
  rows[first] = row;
  words[items + first] = key;
}

// Ready for one of four sorts, from the least significant. The first starts in the source's order.
KERNEL(take_key_quarter, GLOBAL const Body* bodies, Vector grid, GLOBAL const uint* row_of_body, uint quarter,
       GLOBAL ulong* words) {
  TAKE_ITEM(i);
  const uint row = quarter == 0 ? row_of_body[i] : (uint)words[i];
  words[i] = morton_key(bodies[row], grid, quarter < 2) >> (quarter % 2 * 32) << 32U | row;
}

KERNEL(list_whole_keys, GLOBAL const Body* bodies, Vector grid, GLOBAL ulong* words, GLOBAL uint* rows) {
  TAKE_ITEM(i);
  const uint row = (uint)words[i];
  rows[i] = row;
  words[i] = morton_key(bodies[row], grid, true);
  words[items + i] = morton_key(bodies[row], grid, false);
}

END_SHARED
