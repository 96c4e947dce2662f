// Puts the bodies in the order of their keys, and of their numbers where those are equal.
//
// Words hold 32 bits to sort by, above a row. There are three ways, each for when the one before it fails:
//   - Bodies that have not moved far are counted into bins that the last order gives, and each bin is then settled.
//   - The quick way squeezes the keys by a sample of them, sorts once, and settles the few ties.
//   - The thorough way sorts by all of a key in turn.
#pragma once

#include "sim/tree/filing.inl"

BEGIN_SHARED

CONSTANT(kMostSamples, 1023);
CONSTANT(kLongestTie, 1024);

KERNEL(find_bounds, GLOBAL const Body* bodies, uint count, Vector origin, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(own);
  const Bounds none = {{0, 0, 0}, {0, 0, 0}};
  Bounds bounds = none;
  FOR_SHARE(row, own, count) widen_bounds(&bounds, bodies[row], origin);
  report_bounds(&summary->bounds, bounds, none);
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

KERNEL(squeeze_keys, GLOBAL const Body* bodies, Vector grid, GLOBAL const ulong* edges, uint bits,
       GLOBAL ulong* words) {
  TAKE_ITEM(row);
  words[row] = (ulong)squeezed(morton_key(bodies[row], grid, false), edges, bits) << 32U | row;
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

// Of word i, whose key this is, among those of a range that tie with it.
FUNCTION uint rank_among_ties(GLOBAL const Body* bodies, Vector grid, GLOBAL const uint* body_of_row,
                              GLOBAL const ulong* words, uint i, ulong key, uint first, uint end,
                              GLOBAL TreeSummary* summary) {
  const ulong word = words[i];
  uint rank = 0;
  uint equal = 0;
  for (uint j = first; j < end && equal < kLeafBodies; ++j) {
    if (j == i || !are_tied(words[j], word)) continue;
    const uint other = (uint)words[j];
    const ulong other_key = morton_key(bodies[other], grid, false);
    equal += other_key == key ? 1 : 0;
    rank +=
        other_key < key || (other_key == key && breaks_tie_first(bodies, grid, body_of_row, other, (uint)word)) ? 1 : 0;
  }
  if (equal == kLeafBodies) raise_atomically(&summary->too_many_ties, 1);
  return rank;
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
    raise_atomically(&summary->long_ties, (uint)is_long | (uint)(end - first > kLongestTie / 16));
    if (is_long) raise_atomically(&summary->too_many_ties, 1);
    first += rank_among_ties(bodies, grid, body_of_row, words, i, key, first, end, summary);
  }
  rows[first] = row;
  words[items + first] = key;
}

// From the sorted keys, for the next sort.
KERNEL(keep_edges, GLOBAL const ulong* words, uint count, uint bits, GLOBAL ulong* edges) {
  TAKE_ITEM(i);
  edges[i] = i == 0 ? 0 : i + 1 == items ? (ulong)1 << 3 * kAxisBits : words[count + ((ulong)i * count >> bits)];
}

KERNEL(file_bodies, GLOBAL const Body* bodies, FILING_PARAMETERS) {
  TAKE_ITEM(row);
  file_body(bodies[row], row, items, grid, edges, bits, bins, words);
}

// Once their counts have been scanned.
KERNEL(fill_bins, GLOBAL const uint* bins, uint bits, GLOBAL ulong* words) {
  TAKE_ITEM(row);
  const ulong word = words[(ulong)items + row];
  words[bins[bin_of(word, bits)] + (uint)word] = word >> 32U << 32U | row;
}

// As settle_ties, within each bin.
KERNEL(settle_bins, GLOBAL const Body* bodies, Vector grid, GLOBAL const uint* body_of_row, GLOBAL const uint* bins,
       uint bits, GLOBAL ulong* words, GLOBAL uint* rows, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(i);
  fetch_ahead(bodies + (uint)words[least(i + 24, items - 1)]);
  const ulong word = words[i];
  const uint first = bins[bin_of(word, bits)];
  const uint end = bins[bin_of(word, bits) + 1];
  const ulong key = morton_key(bodies[(uint)word], grid, false);
  uint place = i;
  if (end - first > kLongestTie) {
    raise_atomically(&summary->too_many_ties, 1);
  } else {
    uint tied = 0;
    place = first;
    for (uint j = first; j < end; ++j) {
      const uint other = (uint)(words[j] >> 32U);
      place += other < (uint)(word >> 32U) ? 1 : 0;
      tied += other == (uint)(word >> 32U) ? 1 : 0;
    }
    if (tied > 1) place += rank_among_ties(bodies, grid, body_of_row, words, i, key, first, end, summary);
  }
  rows[place] = (uint)word;
  words[items + place] = key;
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
