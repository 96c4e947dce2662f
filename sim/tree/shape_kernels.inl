// From sorted keys to the cells of each tree level.
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

CONSTANT(kChunkBodies, 64);

// All tree levels start a cell at the first body, and their sentinel after the last. Items go on to the end of that
// chunk. A leaf's keys share at least `leaf_prefix` bits.
KERNEL(mark_cell_starts, GLOBAL const ulong* words, uint count, uint has_fine, uint tree_levels, uint leaf_prefix,
       GLOBAL uchar* starts) {
  TAKE_ITEM(i);
  const SortedKeys keys = {words, count, has_fine};
  const bool is_inner = i > 0 && i < count;
  const uint least_tree_levels = is_inner && leaf_prefix > 0 && common_prefix(keys, i - 1, i) < leaf_prefix ? 1 : 0;
  starts[i] = (uchar)(is_inner    ? greatest(least_tree_levels, tree_levels_starting_at(keys, i))
                      : i > count ? 0
                                  : tree_levels);
}

// `ranks` has a row for each tree level and a column for each chunk of bodies. First its cells are counted there. After
// a scan it holds their numbers, and with a tree to fill they are linked.
FUNCTION void visit_cell_starts(uint chunk, uint chunks, GLOBAL const ulong* starts, GLOBAL uint* ranks,
                                const TreeView* tree, bool links) {
  for (uint word = chunk * (kChunkBodies / 8); word < (chunk + 1) * (kChunkBodies / 8); ++word) {
    for (ulong eight = starts[word]; eight != 0;) {
      const uint byte = trailing_zeros(eight) / 8;
      const uint tree_levels = (uint)(eight >> 8 * byte) & 255;
      eight &= ~((ulong)255 << 8 * byte);
      uint below = 0;
      for (uint tree_level = 0; tree_level < tree_levels; ++tree_level) {
        const uint cell = ranks[tree_level * chunks + chunk]++;
        if (!links) continue;
        tree->first_body[cell] = 8 * word + byte;
        tree->first_child[cell] = below;
        if (tree_level > 0) tree->parents[below] = cell;
        below = cell;
      }
      // The root's parent is the sentinel after it.
      if (links) tree->parents[below] = below >= tree->root ? below + 1 : ranks[tree_levels * chunks + chunk] - 1;
    }
  }
}

KERNEL(count_cells, GLOBAL const ulong* starts, uint tree_levels, GLOBAL uint* ranks) {
  TAKE_ITEM(chunk);
  for (uint tree_level = 0; tree_level < tree_levels; ++tree_level) ranks[tree_level * items + chunk] = 0;
  if (chunk == 0) ranks[tree_levels * items] = 0;
  visit_cell_starts(chunk, items, starts, ranks, (const TreeView*)0, false);  // NOLINT(modernize-use-nullptr)
}

KERNEL(report_tree_levels, GLOBAL const uint* ranks, uint chunks, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(tree_level);
  summary->first_cell[tree_level] = ranks[tree_level * chunks];
}

KERNEL(link_cells, GLOBAL const ulong* starts, GLOBAL uint* ranks, TREE_PARAMETERS) {
  TAKE_ITEM(chunk);
  const TreeView tree = TREE_VIEW;
  visit_cell_starts(chunk, items, starts, ranks, &tree, true);
}

END_SHARED
