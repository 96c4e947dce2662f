// The tree's shape, which follows from the bodies' sorted Morton keys alone.
//
// The keys define a binary radix tree (Karras 2012). It is cut into tree levels: tree level p consists of the largest
// nodes with at most tree_level_capacity(p) bodies, and tree level 0 is the leaves. Each tree level covers all bodies
// in order, a cell's children are neighbours in the tree level below, and the number of tree levels depends on the
// count alone, however clustered they are.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

CONSTANT(kLeafBodies, 32);
CONSTANT(kFanBits, 3);
CONSTANT(kMostTreeLevels, 10);

// The tree's coordinates run from 0 to 2^20. A key has 42 bits of each axis, in two words. The fine word is only needed
// where the coarse one leaves more than a leaf of bodies tied, as when an escaper stretches the bounds a millionfold.
CONSTANT(kSpanBits, 20);
CONSTANT(kAxisBits, 21);

// A bound is the upper half of a float64, made to sort as a whole number; the lower ones are inverted, so that all
// start at zero and rise.
STRUCT(Bounds) {
  uint low[3];
  uint high[3];
};

// What the host reads back.
STRUCT(TreeSummary) {
  Bounds bounds;
  uint too_many_ties;
  uint long_ties;
  uint first_cell[kMostTreeLevels + 1];
};

INDEX_FUNCTION ulong tree_level_capacity(uint tree_level) { return (ulong)kLeafBodies << (kFanBits * tree_level); }

FUNCTION ulong spread_bits(ulong bits) {
  bits &= 0x1fffff;
  bits = (bits | bits << 32U) & 0x1f00000000ffffUL;
  bits = (bits | bits << 16U) & 0x1f0000ff0000ffUL;
  bits = (bits | bits << 8U) & 0x100f00f00f00f00fUL;
  bits = (bits | bits << 4U) & 0x10c30c30c30c30c3UL;
  return (bits | bits << 2U) & 0x1249249249249249UL;
}

// Adding `grid` to a position leaves its place between the bounds in the lowest 42 bits of the sum.
FUNCTION ulong morton_key(Body body, Vector grid, bool fine) {
  ulong key = 0;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const ulong place = bits_of(float64_add(body.position[axis], grid.axis[axis]));
    key = key << 1U | spread_bits(fine ? place : place >> kAxisBits);
  }
  return key;
}

STRUCT(SortedKeys) {
  GLOBAL const ulong* words;  // room for the fine ones, then the coarse ones
  uint count;
  uint has_fine;
};

// How many bits two bodies' keys start with alike. Equal keys go on with the bits of their place, so that
// coincident bodies form a balanced tree.
FUNCTION uint common_prefix(SortedKeys keys, uint a, uint b) {
  const ulong coarse = keys.words[keys.count + a] ^ keys.words[keys.count + b];
  if (coarse != 0) return leading_zeros(coarse);
  const ulong fine = keys.has_fine ? keys.words[a] ^ keys.words[b] : 0;
  return fine != 0 ? 64 + leading_zeros(fine) : 128 + leading_zeros(a ^ b);
}

// Whether body j has the first `prefix` bits of body i. `is_coarse` is a constant: whether those are in the first word.
FUNCTION bool shares_prefix(SortedKeys keys, uint j, uint i, uint prefix, bool is_coarse) {
  GLOBAL const ulong* coarse = keys.words + keys.count;
  return is_coarse ? (coarse[j] ^ coarse[i]) <= ~(ulong)0 >> prefix : common_prefix(keys, j, i) >= prefix;
}

// The node that splits at body i holds the bodies that share the prefix. Find its first, then see how far it reaches.
FUNCTION uint tree_levels_split_by(SortedKeys keys, uint i, uint prefix, bool is_coarse) {
  uint tree_levels = 0;
  while (tree_level_capacity(tree_levels) <= i &&
         shares_prefix(keys, i - (uint)tree_level_capacity(tree_levels), i, prefix, is_coarse))
    ++tree_levels;
  uint first = i;
  for (uint stride = (uint)(tree_level_capacity(tree_levels) / 2); stride > 0; stride /= 2) {
    const uint lower = first - least(stride, first);
    if (shares_prefix(keys, lower, i, prefix, is_coarse)) first = lower;
  }
  while (tree_level_capacity(tree_levels) < keys.count - first &&
         shares_prefix(keys, first + (uint)tree_level_capacity(tree_levels), i, prefix, is_coarse))
    ++tree_levels;
  return tree_levels;
}

// How many tree levels have a cell that starts at body i, which is not the first.
FUNCTION uint tree_levels_starting_at(SortedKeys keys, uint i) {
  const uint prefix = common_prefix(keys, i - 1, i);
  return prefix < 64 ? tree_levels_split_by(keys, i, prefix, true) : tree_levels_split_by(keys, i, prefix, false);
}

END_SHARED
