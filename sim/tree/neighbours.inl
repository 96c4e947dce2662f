// The bodies within a distance of one, from the gravity tree, in the order of their keys.
//
//   uint room[kSearchRoom];
//   Search search = search_round(&tree, leaf, body, radius);
//   while (next_neighbour(&tree, &search, room)) { ... search.body, search.found ... }
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

// For pairs of a leaf and a bit for each of its bodies that was found.
CONSTANT(kSearchRoom, 64);

// Allowing for rounding. `size` is the sum of the radii.
FUNCTION bool spheres_touch(float size, float distance2) { return distance2 <= 1.02F * size * size + 0x1p-46F; }

STRUCT(Search) {
  uint body;   // the latest that was found; the one at the middle is found too
  Quad found;  // its offset and mass

  // Optional.
  float spread;                 // of the places that are searched round, for visit_cell()
  GLOBAL const float* reaches;  // what lies within its cell's reach is found too, but a cell with none is skipped
  GLOBAL const uint* listed;    // the only leaves to look at, ending with a number beyond the root

  Cell middle;
  Quad point;  // of the middle, from its leaf's centre
  float radius;
  uint cell;  // the next to look at; beyond the root at the end
  uint leaf;
  float centre[3];  // of the leaf that is being handed out
  uint first_body;
  uint bits;
  uint taken;  // of the room
  uint filled;
};

// The radius is in the tree's coordinates.
FUNCTION Search search_round(const TreeView* tree, uint leaf, uint body, float radius) {
  Search search = {0};
  search.middle = tree->cells[leaf];
  search.point = tree->points[body];
  search.radius = radius;
  search.cell = tree->root;
  return search;
}

FUNCTION void offset_to(float* offset, const Search* search, Cell cell) {
  offset_between(offset, search->middle, cell);
  offset[0] -= search->point.x;
  offset[1] -= search->point.y;
  offset[2] -= search->point.z;
}

// Returns how far its bodies may be, or less than zero if none can be that near. `offset` gets its centre.
FUNCTION float reach_into(float* offset, const TreeView* tree, const Search* search, uint cell) {
  const Cell seen = load_cell(tree, cell);
  offset_to(offset, search, seen);
  const float own = search->reaches ? search->reaches[cell] : 0;
  const float reach = larger(search->radius, own);
  return (own > 0 || !search->reaches) && spheres_touch(search->spread + reach + seen.centre.w, length2_of(offset))
             ? reach
             : -1;
}

// One move, depth first, with the parents' links for a stack. Returns whether it has met a leaf that is near.
FUNCTION bool visit_cell(const TreeView* tree, Search* search) {
  const uint cell = search->cell;
  float offset[3];
  const bool near = reach_into(offset, tree, search, cell) >= 0;
  const bool opens = near && cell >= tree->leaves;
  uint done = cell;
  while (!opens && done != tree->root && done + 1 == tree->first_child[tree->parents[done] + 1])
    done = tree->parents[done];
  search->cell = opens ? tree->first_child[cell] : done + 1;
  search->leaf = cell;
  return near && !opens;
}

FUNCTION bool next_leaf(const TreeView* tree, Search* search) {
  bool found = false;
  while (!found && search->cell <= tree->root) found = visit_cell(tree, search);
  return found;
}

// Finding is kept apart from handing out. Neighbouring lanes then read the same leaves together, and afterwards all
// have a body at each turn of the caller's costly loop.
FUNCTION void fill_room(const TreeView* tree, Search* search, uint* room) {
  search->taken = search->filled = 0;
  while (search->filled < kSearchRoom) {
    if (search->listed) search->leaf = *search->listed;
    if (search->listed ? search->leaf > tree->root : !next_leaf(tree, search)) return;
    if (search->listed) ++search->listed;
    float centre[3];
    const float reach = reach_into(centre, tree, search, search->leaf);
    GLOBAL const Quad* points = tree->points + tree->first_body[search->leaf];
    const uint count = reach >= 0 ? bodies_in(tree, search->leaf) : 0;
    uint bits = 0;
    UNROLL_BY(4)
    for (uint i = 0; i < count; ++i) {
      const Quad point = moved_by(load_constant(points + i), centre);
      bits |= (uint)(point.x * point.x + point.y * point.y + point.z * point.z <= reach * reach) << i;
    }
    room[search->filled] = search->leaf;
    room[search->filled + 1] = bits;
    search->filled += bits != 0 ? 2 : 0;
  }
}

FUNCTION bool next_neighbour(const TreeView* tree, Search* search, uint* room) {
  if (search->bits == 0) {
    if (search->taken == search->filled) fill_room(tree, search, room);
    if (search->filled == 0) return false;
    const uint leaf = room[search->taken];
    search->bits = room[search->taken + 1];
    search->taken += 2;
    search->first_body = tree->first_body[leaf];
    offset_to(search->centre, search, load_cell(tree, leaf));
  }
  search->body = search->first_body + trailing_zeros(search->bits);
  search->bits &= search->bits - 1;
  search->found = moved_by(load_constant(tree->points + search->body), search->centre);
  return true;
}

END_SHARED
