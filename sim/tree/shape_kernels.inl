// From positions to the tree's shape: bounds, keys, and the cells of each plane.
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

CONSTANT(kChunkBodies, 64);

KERNEL(find_bounds, GLOBAL const Body* bodies, uint count, Vector origin, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(own);
  uint low[3] = {0, 0, 0};
  uint high[3] = {0, 0, 0};
  FOR_SHARE(row, own, count) {
    const Body body = bodies[row];
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const uint upper = (uint)(bits_of(wide_sub(body.position[axis], origin.axis[axis])) >> 32U);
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

// Of the rows that `order` lists, or else of all in turn. They go to the words from `first` on.
KERNEL(make_keys, GLOBAL const Body* bodies, Scaling grid, GLOBAL const uint* order, GLOBAL uint* rows,
       GLOBAL ulong* words, uint first) {
  TAKE_ITEM(i);
  const uint row = order ? order[i] : i;
  rows[i] = row;
  words[first + i] = morton_key(bodies[row], grid);
}

// Puts a run of equal keys, which starts at `first`, in the source's order.
FUNCTION void order_ties(SortedKeys keys, uint first, GLOBAL const uint* body_of_row, GLOBAL uint* rows) {
  for (uint i = first + 1; i < keys.count && keys.words[i] == keys.words[first]; ++i) {
    const uint row = rows[i];
    uint place = i;
    for (; place > first && body_of_row[rows[place - 1]] > body_of_row[row]; --place) rows[place] = rows[place - 1];
    rows[place] = row;
  }
}

// All planes start a cell at the first body, and their sentinel after the last. Items go on to the end of that chunk.
KERNEL(mark_cell_starts, GLOBAL const ulong* words, uint count, uint has_fine, uint planes,
       GLOBAL const uint* body_of_row, GLOBAL uint* rows, GLOBAL uchar* starts, GLOBAL TreeSummary* summary) {
  TAKE_ITEM(i);
  const SortedKeys keys = {words, count, has_fine};
  starts[i] = (uchar)(i > count ? 0 : i == 0 || i == count ? planes : planes_starting_at(keys, i));
  if (has_fine || i + 1 >= count || words[i] != words[i + 1] || (i > 0 && words[i - 1] == words[i])) return;
  if (i + kLeafBodies < count && words[i + kLeafBodies] == words[i]) {
    raise_atomically(&summary->overfull, 1);
  } else {
    order_ties(keys, i, body_of_row, rows);
  }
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
  visit_cell_starts(chunk, items, starts, ranks, (const TreeView*)0, false);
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
