// Spares the walk the cells that hold no active body. They get an idle parent, which defers no sources, so the walk's
// own kernels need not know.
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

// For each body in the tree's order, and a last one.
KERNEL(mark_active, GLOBAL const uint* rows, GLOBAL const uint* active, GLOBAL uint* marks) {
  TAKE_ITEM(i);
  marks[i] = i + 1 < items && active[rows[i]] != 0 ? 1 : 0;
}

// `ranks` are the marks, scanned. The idle cell is the sentinel of the leaves.
KERNEL(adopt_idle_cells, TREE_PARAMETERS, GLOBAL const uint* ranks, uint first, GLOBAL uint* pruned_parents) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint cell = first + i;
  const bool idle = ranks[tree.first_body[cell]] == ranks[tree.first_body[cell + 1]];
  pruned_parents[cell] = idle ? leaves : parents[cell];
  if (cell == 0) cells[leaves] = cells[0];
}

END_SHARED
