// From sorted keys to the cells of each plane.
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

CONSTANT(kChunkBodies, 64);

// All planes start a cell at the first body, and their sentinel after the last. Items go on to the end of that chunk.
// A leaf's keys share at least `leaf_prefix` bits.
KERNEL(mark_cell_starts, GLOBAL const ulong* words, uint count, uint has_fine, uint planes, uint leaf_prefix,
       GLOBAL uchar* starts) {
  TAKE_ITEM(i);
  const SortedKeys keys = {words, count, has_fine};
  const bool is_inner = i > 0 && i < count;
  const uint least_planes = is_inner && leaf_prefix > 0 && common_prefix(keys, i - 1, i) < leaf_prefix ? 1 : 0;
  starts[i] = (uchar)(is_inner ? greatest(least_planes, planes_starting_at(keys, i)) : i > count ? 0 : planes);
}

// `ranks` has a row for each plane and a column for each chunk of bodies. First its cells are counted there. After a
// scan it holds their numbers, and with a tree to fill they are linked.
FUNCTION void visit_cell_starts(uint chunk, uint chunks, GLOBAL const ulong* starts, GLOBAL uint* ranks,
                                const TreeView* tree, bool links) {
  for (uint word = chunk * (kChunkBodies / 8); word < (chunk + 1) * (kChunkBodies / 8); ++word) {
    for (ulong eight = starts[word]; eight != 0;) {
      const uint byte = trailing_zeros(eight) / 8;
      const uint planes = (uint)(eight >> 8 * byte) & 255;
      eight &= ~((ulong)255 << 8 * byte);
      uint below = 0;
      for (uint plane = 0; plane < planes; ++plane) {
        const uint cell = ranks[plane * chunks + chunk]++;
        if (!links) continue;
        tree->first_body[cell] = 8 * word + byte;
        tree->first_child[cell] = below;
        if (plane > 0) tree->parents[below] = cell;
        below = cell;
      }
      // The root's parent is the sentinel after it.
      if (links) tree->parents[below] = below >= tree->root ? below + 1 : ranks[planes * chunks + chunk] - 1;
    }
  }
}

KERNEL(count_cells, GLOBAL const ulong* starts, uint planes, GLOBAL uint* ranks) {
  TAKE_ITEM(chunk);
  for (uint plane = 0; plane < planes; ++plane) ranks[plane * items + chunk] = 0;
  if (chunk == 0) ranks[planes * items] = 0;
  visit_cell_starts(chunk, items, starts, ranks, (const TreeView*)0, false);  // NOLINT(modernize-use-nullptr)
}

KERNEL(report_planes, GLOBAL const uint* ranks, uint chunks, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(plane);
  summary->first_cell[plane] = ranks[plane * chunks];
}

KERNEL(link_cells, GLOBAL const ulong* starts, GLOBAL uint* ranks, TREE_PARAMETERS) {
  TAKE_ITEM(chunk);
  const TreeView tree = TREE_VIEW;
  visit_cell_starts(chunk, items, starts, ranks, &tree, true);
}

END_SHARED
