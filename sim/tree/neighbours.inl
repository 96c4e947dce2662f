// The bodies within a distance of one, from the gravity tree, in the order of their keys.
//
//   Search search = search_round(&tree, leaf, body, radius);
//   while (next_neighbour(&tree, &search)) { ... search.body, search.offset ... }
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

// Allowing for rounding. `size` is the sum of the radii.
FUNCTION bool spheres_touch(float size, float distance2) { return distance2 <= 1.02F * size * size + 0x1p-46F; }

STRUCT(Search) {
  uint body;  // the latest that was found; the one at the middle is found too
  float offset[3];

  Cell middle;
  Quad point;  // of the middle, from its leaf's centre
  float radius;
  uint cell;  // the next to look at; beyond the root at the end
  uint leaf;
  uint end_body;

  // Optional, for next_leaf().
  float spread;                 // of the places that are searched round
  GLOBAL const float* reaches;  // how far each cell's bodies reach out themselves, or 0 to skip it
  GLOBAL const uint* listed;    // the only leaves to look at, ending with a number beyond the root
};

// The radius is in the tree's coordinates.
FUNCTION Search search_round(const TreeView* tree, uint leaf, uint body, float radius) {
  // NOLINTNEXTLINE(modernize-use-nullptr)
  const Search search = {0, {0, 0, 0}, tree->cells[leaf], tree->points[body], radius, tree->root, 0, 0, 0, 0, 0};
  return search;
}

FUNCTION void offset_to(float* offset, const Search* search, Cell cell, Quad point) {
  offset_between(offset, search->middle, cell);
  offset[0] += point.x - search->point.x;
  offset[1] += point.y - search->point.y;
  offset[2] += point.z - search->point.z;
}

FUNCTION bool is_near(const TreeView* tree, const Search* search, uint cell) {
  const Cell seen = load_cell(tree, cell);
  float offset[3];
  offset_to(offset, search, seen, quad(0, 0, 0, 0));
  const float reach = search->reaches ? search->reaches[cell] : search->radius;
  return (reach > 0 || !search->reaches) &&
         spheres_touch(search->spread + larger(search->radius, reach) + seen.centre.w, length2_of(offset));
}

// Depth first. The parents' links stand in for a stack.
FUNCTION bool next_leaf(const TreeView* tree, Search* search) {
  if (search->listed) {
    do search->leaf = *search->listed++;
    while (search->leaf <= tree->root && !is_near(tree, search, search->leaf));
    return search->leaf <= tree->root;
  }
  while (search->cell <= tree->root) {
    const uint cell = search->cell;
    const bool near = is_near(tree, search, cell);
    if (near && cell >= tree->leaves) {
      search->cell = tree->first_child[cell];
      continue;
    }
    uint done = cell;
    while (done != tree->root && done + 1 == tree->first_child[tree->parents[done] + 1]) done = tree->parents[done];
    search->cell = done + 1;
    search->leaf = cell;
    if (near) return true;
  }
  return false;
}

// A bit for each body of the latest leaf that is within `reach`. Costly work on them then needs no branch.
FUNCTION uint bodies_within(const TreeView* tree, const Search* search, float reach) {
  float centre[3];
  offset_to(centre, search, load_cell(tree, search->leaf), quad(0, 0, 0, 0));
  GLOBAL const Quad* points = tree->points + tree->first_body[search->leaf];
  const uint count = bodies_in(tree, search->leaf);
  uint bits = 0;
  for (uint i = 0; i < count; ++i) {
    const Quad point = moved_by(load_constant(points + i), centre);
    bits |= (uint)(point.x * point.x + point.y * point.y + point.z * point.z < reach * reach) << i;
  }
  return bits;
}

FUNCTION bool next_neighbour(const TreeView* tree, Search* search) {
  while (true) {
    if (++search->body >= search->end_body) {
      if (!next_leaf(tree, search)) return false;
      search->body = tree->first_body[search->leaf];
      search->end_body = tree->first_body[search->leaf + 1];
    }
    offset_to(search->offset, search, tree->cells[search->leaf], tree->points[search->body]);
    if (length2_of(search->offset) <= search->radius * search->radius) return true;
  }
}

END_SHARED
