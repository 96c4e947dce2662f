// Spares the walk the bodies that are not active: it visits only the cells that hold an active one. Where the active
// are few, they themselves are listed.
#pragma once

#include "sim/modules/gravity/multipole/walk.inl"

BEGIN_SHARED

// The marks start at zero.
KERNEL(mark_sinks, TREE_PARAMETERS, GLOBAL const uint* active, GLOBAL uint* marks) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  uint any = 0;
  UNROLL_BY(8)
  for (uint i = tree.first_body[leaf]; i < tree.first_body[leaf + 1]; ++i) any |= active[rows[i]];
  for (uint cell = leaf; any != 0 && cell <= root; cell = parents[cell]) raise_atomically(marks + cell, 1);
}

STRUCT(FirstCells) { uint of_tree_level[kMostTreeLevels + 1]; };

// `ranks` are the marks, scanned. `places` gets where each tree level starts among the sinks.
KERNEL(list_sinks, GLOBAL const uint* ranks, FirstCells first, GLOBAL uint* sinks, GLOBAL FirstCells* places) {
  TAKE_ITEM(cell);
  if (ranks[cell] != ranks[cell + 1]) sinks[ranks[cell]] = cell;
  for (int k = 0; cell == 0 && k <= kMostTreeLevels; ++k)
    places->of_tree_level[k] = ranks[least(first.of_tree_level[k], items)];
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
