// Which rank a body belongs to, and which body a place in the whole system is.
#pragma once

#include "sim/tree/keys.inl"

BEGIN_SHARED

STRUCT(WholeKey) {
  ulong coarse;
  ulong fine;
};

FUNCTION WholeKey whole_key(Body body, Vector grid) {
  const WholeKey key = {morton_key(body, grid, false), morton_key(body, grid, true)};
  return key;
}

FUNCTION bool is_before(WholeKey a, WholeKey b) { return a.coarse != b.coarse ? a.coarse < b.coarse : a.fine < b.fine; }

// From the middle of each of `items` stretches of rows.
KERNEL(sample_whole_keys, GLOBAL const Body* bodies, uint count, Vector grid, GLOBAL WholeKey* keys) {
  TAKE_ITEM(i);
  keys[i] = whole_key(bodies[(2 * (ulong)i + 1) * count / (2 * (ulong)items)], grid);
}

// Rank r begins at splitters[r - 1]. A goal is zero for a body that stays, and else one more than its rank.
KERNEL(find_migrants, GLOBAL const Body* bodies, Vector grid, GLOBAL const WholeKey* splitters, uint ranks, uint own,
       GLOBAL uint* goals) {
  TAKE_ITEM(row);
  const ulong coarse = morton_key(bodies[row], grid, false);
  uint rank = own;
  if ((own > 0 && coarse <= splitters[own - 1].coarse) || (own + 1 < ranks && coarse >= splitters[own].coarse)) {
    const WholeKey key = whole_key(bodies[row], grid);
    rank = 0;
    for (uint step = 1U << (63 - leading_zeros(ranks)); step > 0; step /= 2)
      rank += rank + step < ranks && !is_before(key, splitters[rank + step - 1]) ? step : 0;
  }
  goals[row] = rank != own ? rank + 1 : 0;
}

// `places` rise, and every `stride`th word is a row's. `found`, which start as zeros, get one more than the rows.
KERNEL(find_places, GLOBAL const uint* words, uint offset, uint stride, GLOBAL const uint* places, uint count,
       GLOBAL uint* found) {
  TAKE_ITEM(row);
  const uint place = words[(ulong)row * stride + offset];
  uint i = 0;
  for (uint step = 1U << (63 - leading_zeros(count)); step > 0; step /= 2)
    i += i + step < count && places[i + step] <= place ? step : 0;
  if (places[i] == place) found[i] = row + 1;
}

END_SHARED
