// Spares the walk the bodies that are not active. Cells that hold no others get an idle parent, which defers no
// sources, so the walk's own kernels need not know. Where the active are few, they are listed instead.
#pragma once

#include "sim/modules/gravity/multipole/walk.inl"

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

// In any order. The allowed error follows from the body's last acceleration, and the accelerations of the cells that
// hold it.
KERNEL(list_single_walks, TREE_PARAMETERS, WalkSettings settings, GLOBAL const Soft* softs, FIELD_PARAMETERS,
       GLOBAL uint* count, GLOBAL SingleWalk* single_walks) {
  TAKE_ITEM(body);
  const FieldView field = FIELD_VIEW;
  if (!is_active(field, rows[body])) return;
  const TreeView tree = TREE_VIEW;
  const uint leaf = leaf_of(&tree, body);
  const Soft soft = soft_of(softs, first_body_soft(&tree) + body, settings);
  float guess[4] = {0, 0, 0, 0};
  for (uint cell = leaf; cell <= root; cell = parents[cell]) {
    if (cells[cell].centre.w * settings.cut.per_cutoff > 1) break;
    const float none[3] = {0, 0, 0};
    add_to_guess(guess, none, larger(0, cells[cell].rest.w - points[body].w), 2 * cells[cell].centre.w,
                 softening2_of(soft.middle, soft_of(softs, cell, settings).middle, settings), settings.floor2);
  }
  const Quad last = field.in_float32[rows[body]];
  const float per_scale = settings.scale > 0 ? 1 / settings.scale : 0;
  const float terms[4] = {0, per_scale * last.x, per_scale * last.y, per_scale * last.z};
  // On a black hole at a galaxy's centre the accelerations cancel at every step.
  const SingleWalk single_walk = {
      leaf, body,
      larger(allowed_error_of(guess, terms, settings.tolerance), 0.3F * settings.tolerance * guess[3]) +
          settings.least_error};
  single_walks[add_atomically(count, 1)] = single_walk;
}

END_SHARED
