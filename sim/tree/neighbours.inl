// The members of a set of bodies, such as the gas, that lie near one of them, from the gravity tree and in the order of
// their keys. Members are numbered in that order.
//
//   uint room[kSearchRoom];
//   Search search = search_round(&tree, leaf, point, radius);
//   while (next_neighbour(&tree, &members, &search, room)) { ... search.member, search.found ... }
#pragma once

#include "sim/tree/cells.inl"

#if defined(__SSE2__) && !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)
#include <xmmintrin.h>
#endif

BEGIN_SHARED

// For pairs of a leaf and a bit for each of its members that was found.
CONSTANT(kSearchRoom, 64);

// What holds a cell's members, from its centre.
STRUCT(Box) {
  Quad low;  // w is the greatest reach of a member, or zero if there is none
  Quad high;
};

STRUCT(Members) {
  GLOBAL const uint* first;  // of each leaf
  GLOBAL Quad* points;       // as the tree's
  GLOBAL Box* boxes;
};

STRUCT(Search) {
  uint member;  // the latest that was found; the one at the middle is found too
  Quad found;   // its offset and mass

  // Optional.
  float spread[3];            // half the sides of the box that is searched round, for next_leaf()
  bool is_mutual;             // what lies within its cell's reach is found too
  GLOBAL const uint* listed;  // the only leaves to look at, ending with a number beyond the root

  Cell middle;
  Quad point;  // of the middle, from its leaf's centre
  float radius;
  uint cell;  // the next to look at; beyond the root at the end
  uint leaf;
  float centre[3];  // of the leaf that is being handed out
  uint first;
  uint bits;
  uint taken;  // of the room
  uint filled;
};

// The point is from the leaf's centre, and the radius in the tree's coordinates.
FUNCTION Search search_round(const TreeView* tree, uint leaf, Quad point, float radius) {
  Search search = {0};
  search.middle = load_cell(tree, leaf);
  search.point = point;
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

FUNCTION float gap_to(float low, float high, float spread) { return larger(larger(low, -high) - spread, 0); }

// Returns how far its members may be, or less than zero if none can be that near. `offset` gets its centre.
FUNCTION float reach_into(float* offset, const TreeView* tree, const Members* members, const Search* search,
                          uint cell) {
  offset_to(offset, search, load_cell(tree, cell));
  const Quad low = moved_by(load_constant(&members->boxes[cell].low), offset);
  const Quad high = moved_by(load_constant(&members->boxes[cell].high), offset);
  const float reach = search->is_mutual ? larger(search->radius, low.w) : search->radius;
  const float gap[3] = {gap_to(low.x, high.x, search->spread[0]), gap_to(low.y, high.y, search->spread[1]),
                        gap_to(low.z, high.z, search->spread[2])};
  return low.w > 0 && length2_of(gap) <= 1.01F * reach * reach ? reach : -1;
}

// One move, depth first, with the parents' links for a stack. Returns whether it has met a leaf that is near.
FUNCTION bool visit_cell(const TreeView* tree, const Members* members, Search* search) {
  const uint cell = search->cell;
  float offset[3];
  const bool near = reach_into(offset, tree, members, search, cell) >= 0;
  const bool opens = near && cell >= tree->leaves;
  uint done = cell;
  while (!opens && done != tree->root && done + 1 == tree->first_child[tree->parents[done] + 1])
    done = tree->parents[done];
  search->cell = opens ? tree->first_child[cell] : done + 1;
  search->leaf = cell;
  return near && !opens;
}

FUNCTION bool next_leaf(const TreeView* tree, const Members* members, Search* search) {
  bool found = false;
  while (!found && search->cell <= tree->root) found = visit_cell(tree, members, search);
  return found;
}

// A bit for each of up to 32 points that lies within `reach` once it is moved by `centre`. It reads up to three more.
FUNCTION uint points_within(GLOBAL const Quad* points, uint count, const float* centre, float reach) {
  uint bits = 0;
  for (uint i = 0; i < count; i += 4) {
#if defined(__SSE2__) && !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)
    __m128 x = _mm_loadu_ps(&points[i].x);
    __m128 y = _mm_loadu_ps(&points[i + 1].x);
    __m128 z = _mm_loadu_ps(&points[i + 2].x);
    __m128 w = _mm_loadu_ps(&points[i + 3].x);
    _MM_TRANSPOSE4_PS(x, y, z, w);
    x += centre[0], y += centre[1], z += centre[2];
    const uint four = _mm_movemask_ps(_mm_cmple_ps(x * x + y * y + z * z, _mm_set1_ps(reach * reach)));
#else
    uint four = 0;
    UNROLL
    for (uint k = 0; k < 4; ++k) {
      const Quad point = moved_by(load_constant(points + i + k), centre);
      four |= (uint)(point.x * point.x + point.y * point.y + point.z * point.z <= reach * reach) << k;
    }
#endif
    bits |= four << i;
  }
  return bits & (uint)(((ulong)1 << count) - 1);
}

// Finding is kept apart from handing out. Neighbouring lanes then read the same leaves together, and afterwards all
// have a body at each turn of the caller's costly loop.
FUNCTION void fill_room(const TreeView* tree, const Members* members, Search* search, uint* room) {
  search->taken = search->filled = 0;
  while (search->filled < kSearchRoom) {
    if (search->listed) search->leaf = *search->listed;
    if (search->listed ? search->leaf > tree->root : !next_leaf(tree, members, search)) return;
    if (search->listed) ++search->listed;
    float centre[3];
    const float reach = reach_into(centre, tree, members, search, search->leaf);
    if (reach < 0) continue;
    const uint first = members->first[search->leaf];
    const uint bits = points_within(members->points + first, members->first[search->leaf + 1] - first, centre, reach);
    room[search->filled] = search->leaf;
    room[search->filled + 1] = bits;
    search->filled += bits != 0 ? 2 : 0;
  }
}

FUNCTION bool next_neighbour(const TreeView* tree, const Members* members, Search* search, uint* room) {
  if (search->bits == 0) {
    if (search->taken == search->filled) fill_room(tree, members, search, room);
    if (search->filled == 0) return false;
    const uint leaf = room[search->taken];
    search->bits = room[search->taken + 1];
    search->taken += 2;
    search->first = members->first[leaf];
    offset_to(search->centre, search, load_cell(tree, leaf));
  }
  search->member = search->first + trailing_zeros(search->bits);
  search->bits &= search->bits - 1;
  search->found = moved_by(load_constant(members->points + search->member), search->centre);
  return true;
}

END_SHARED
