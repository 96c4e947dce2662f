// One pass of a stable radix sort, from one half of the array to the other. A warp takes a tile of the keys. `places`
// has a row for each digit and a column for each tile: first the counts, and after a scan where the keys go.
#pragma once

#include "sim/compute/warp.inl"

BEGIN_SHARED

CONSTANT(kRadixBits, 8);
CONSTANT(kRadixDigits, 1 << kRadixBits);
CONSTANT(kRadixTile, 32 * kWarp);

#ifndef __OPENCL_VERSION__
FUNCTION void atomic_or(uint* word, uint bits) { add_atomically(word, bits); }  // the bits are not yet set
#endif

GROUP_KERNEL(count_digits, kWarp, 1, GLOBAL const ulong* keys, uint from, uint count, uint shift, GLOBAL uint* places) {
  SHARED uint counts[kRadixDigits];
  for (uint digit = lane_index(); digit < kRadixDigits; digit += kWarp) counts[digit] = 0;
  sync_warp();
  const uint end = least(count, (group_index() + 1) * kRadixTile);
  for (uint i = group_index() * kRadixTile + lane_index(); i < end; i += kWarp) {
    add_atomically(&counts[(uint)(keys[from + i] >> shift) % kRadixDigits], 1);
  }
  sync_warp();
  for (uint digit = lane_index(); digit < kRadixDigits; digit += kWarp)
    places[digit * items + group_index()] = counts[digit];
}

GROUP_KERNEL(place_by_digit, kWarp, 1, GLOBAL ulong* keys, uint from, uint count, uint shift,
             GLOBAL const uint* places) {
  SHARED uint next[kRadixDigits];
  SHARED uint holders[kRadixDigits];  // the lanes that have each digit just now
  for (uint digit = lane_index(); digit < kRadixDigits; digit += kWarp) {
    next[digit] = count - from + places[digit * items + group_index()];
    holders[digit] = 0;
  }
  uint i = group_index() * kRadixTile + lane_index();
  ulong next_key = keys[from + least(i, count - 1)];
  for (uint round = 0; round < kRadixTile / kWarp; ++round, i += kWarp) {
    const ulong key = next_key;
    next_key = keys[from + least(i + kWarp, count - 1)];
    const uint digit = (uint)(key >> shift) % kRadixDigits;
    sync_warp();
    if (i < count) atomic_or(&holders[digit], 1U << lane_index());
    sync_warp();
    const uint peers = holders[digit];
    const uint place = next[digit] + lanes_below(peers);
    sync_warp();
    if (i < count) keys[place] = key;
    if (i < count && lanes_below(peers) == 0) {
      next[digit] = place + count_ones(peers);
      holders[digit] = 0;
    }
  }
}

END_SHARED
