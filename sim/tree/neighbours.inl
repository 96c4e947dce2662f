// The members of a set of bodies, such as the gas, that lie near some of them, from the gravity tree. Members are
// numbered in the order of their keys.
//
// A subgroup serves up to 32 sinks that are close together. It gathers what lies near their box, a load at a time. Then
// each sink's lanes test the whole load, and only afterwards take the hits, so that all have work in the costly loop.
//
//   Search search = search_round(&tree, leaf, sinks, chosen, is_mutual, &nearby);
//   do {
//     gather_nearby(warp, &tree, &members, &search, &nearby);
//     FOR_SEATS(k, search) {
//       uint words[kHeldWords];
//       Hits hits = find_hits(&search, &nearby, sinks[sink_at(&search, k)], words);
//       while (next_hit(&hits, &search, &nearby, words)) { ... hits.member, hits.offset ... }
//     }
//   } while (search.depth >= 0);
#pragma once

#include "sim/compute/subgroup.inl"
#include "sim/tree/cells.inl"

#if defined(__SSE2__) && !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)
#define HAS_SSE
#include <xmmintrin.h>
#endif

BEGIN_SHARED

CONSTANT(kSinks, 32);
CONSTANT(kSeatsInLane, kSinks / kSubgroup);
CONSTANT(kHeldWords, 14);
CONSTANT(kHeld, 32 * kHeldWords);

// What holds a cell's members, from its centre.
STRUCT(Box) {
  Quad low;  // w is the greatest reach of a member, or zero if there is none
  Quad high;
};

STRUCT(Members) {
  GLOBAL const uint* first;  // of each leaf
  GLOBAL Quad* points;       // as the tree's, but w is the reach; zero for one that has left
  GLOBAL Box* boxes;
  uint tree_levels;
  float period;  // zero without one. Reaches must be under a quarter of it.
};

// A subgroup's common memory. At each depth of the walk a lane has a span: of the children of a cell that is near, and
// at the last depth of a leaf's members.
STRUCT(Nearby) {
  Quad points[kHeld];  // from the search's leaf; w is the square of the reach that counts
  Quad leaf_offsets[kSubgroup];
  uint members[kHeld];
  uint ends[kMostTreeLevels + 2][kSubgroup];    // of the spans, put end to end
  uint shifts[kMostTreeLevels + 2][kSubgroup];  // from a place among those to the cell or member
  uint taken[kMostTreeLevels + 2];
};

STRUCT(Search) {
  Cell anchor;
  Box box;
  bool is_mutual;  // a member is also found where its own reach gets to the sink
  int depth;       // negative at the end
  uint held;
  uint gathered;  // in all loads
  uint chosen;    // a bit for each sink
  uint share;     // the lanes that each has
};

// A lane serves one sink, and the CPU all.
#define FOR_SEATS(k, search) \
  for (uint k = 0; (k) < kSeatsInLane && (kSubgroup > 1 || (k) < count_ones((search).chosen)); ++(k))

FUNCTION bool is_seated(const Search* search, uint seat) {
  return subgroup_lane() / search->share + seat < count_ones(search->chosen);
}

// Whether it speaks for its sink.
FUNCTION bool leads(const Search* search, uint seat) {
  return is_seated(search, seat) && subgroup_lane() % search->share == 0;
}

// A lane without a seat gets the last.
FUNCTION uint sink_at(const Search* search, uint seat) {
  uint rank = least(subgroup_lane() / search->share + seat, count_ones(search->chosen) - 1);
  uint sink = 0;
  UNROLL
  for (uint width = kSinks / 2; width > 0; width /= 2) {
    const uint below = count_ones(search->chosen >> sink & ((1U << width) - 1));
    sink += rank >= below ? width : 0;
    rank -= rank >= below ? below : 0;
  }
  return sink;
}

FUNCTION Box empty_box() {
  const Box box = {quad(1e9F, 1e9F, 1e9F, 0), quad(-1e9F, -1e9F, -1e9F, 0)};
  return box;
}

FUNCTION float smaller(float a, float b) { return a < b ? a : b; }

FUNCTION void in_float64_of(Box* box, Quad low, Quad high) {
  box->low = quad(smaller(box->low.x, low.x), smaller(box->low.y, low.y), smaller(box->low.z, low.z),
                  larger(box->low.w, low.w));
  box->high = quad(larger(box->high.x, high.x), larger(box->high.y, high.y), larger(box->high.z, high.z), 0);
}

// The sinks are from the leaf's centre, and w is the radius. The subgroup must have met since they were written.
FUNCTION Search search_round(const TreeView* tree, uint leaf, LOCAL const Quad* sinks, uint chosen, bool is_mutual,
                             LOCAL Nearby* nearby) {
  Search search = {load_cell(tree, leaf), empty_box(), is_mutual, 0, 0, 0, chosen, 1};
  for (uint rest = chosen; rest != 0; rest &= rest - 1) {
    const Quad sink = sinks[lowest_bit(rest)];
    in_float64_of(&search.box, sink, sink);
  }
  while (2 * search.share * count_ones(chosen) <= kSubgroup) search.share *= 2;
  nearby->ends[0][subgroup_lane()] = 1;
  nearby->shifts[0][subgroup_lane()] = tree->root;
  if (subgroup_lane() == 0) nearby->taken[0] = 0;
  return search;
}

FUNCTION bool is_near(const Search* search, Quad low, Quad high) {
  const Box own = search->box;
  const float support = search->is_mutual ? larger(own.low.w, low.w) : own.low.w;
  const float gap[3] = {larger(larger(low.x - own.high.x, own.low.x - high.x), 0),
                        larger(larger(low.y - own.high.y, own.low.y - high.y), 0),
                        larger(larger(low.z - own.high.z, own.low.z - high.z), 0)};
  return (low.w > 0) & (length2_of(gap) <= 1.01F * support * support);
}

FUNCTION uint span_holding(LOCAL const uint* ends, uint place) {
  uint span = 0;
  UNROLL
  for (uint step = kSubgroup / 2; step > 0; step /= 2) span += ends[span + step - 1] <= place ? step : 0;
  return span;
}

// Takes members from `place` on while there is room for a whole subgroup's, and returns the next place.
FUNCTION uint gather_members(Warp warp, const Members* members, Search* search, LOCAL Nearby* nearby, uint place,
                             uint total) {
  for (; place < total && search->held + kSubgroup <= kHeld; place += kSubgroup) {
    const uint own = least(place + subgroup_lane(), total - 1);
    const uint span = span_holding(nearby->ends[members->tree_levels], own);
    const uint member = nearby->shifts[members->tree_levels][span] + own;
    const Quad from = nearby->leaf_offsets[span];
    const float offset[3] = {from.x, from.y, from.z};
    const Quad point = moved_by(members->points[member], offset);
    const bool near = is_near(search, point, point) & (place + subgroup_lane() < total);
    const uint lanes = subgroup_vote(warp, near);
    const uint at = search->held + count_ones(lanes & ((1U << subgroup_lane()) - 1));
    if (near || kSubgroup == 1) {
      nearby->points[at] = quad(point.x, point.y, point.z, search->is_mutual ? point.w * point.w : 0);
      nearby->members[at] = member;
    }
    search->held += count_ones(lanes);
  }
  return place;
}

FUNCTION void take_nearest_image(float* offset, Box box, Box own, float period) {
  const float apart[3] = {box.low.x + box.high.x - own.low.x - own.high.x,
                          box.low.y + box.high.y - own.low.y - own.high.y,
                          box.low.z + box.high.z - own.low.z - own.high.z};
  for (int axis = 0; axis < 3; ++axis) offset[axis] -= period * rint((offset[axis] + apart[axis] / 2) / period);
}

// A subgroup's worth of cells from `place` on give the spans of the next depth.
FUNCTION void open_cells(Warp warp, const TreeView* tree, const Members* members, const Search* search,
                         LOCAL Nearby* nearby, uint place, uint total) {
  const uint lane = subgroup_lane();
  const uint own = least(place + lane, total - 1);
  const uint cell = nearby->shifts[search->depth][span_holding(nearby->ends[search->depth], own)] + own;
  GLOBAL const uint* starts = (cell < tree->leaves ? members->first : tree->first_child) + cell;
  const uint first = starts[0];
  const uint size = starts[1] - first;
  float offset[3];
  offset_between(offset, search->anchor, load_cell(tree, cell));
  const Box box = members->boxes[cell];
  if (members->period > 0) take_nearest_image(offset, box, search->box, members->period);
  const uint count =
      is_near(search, moved_by(box.low, offset), moved_by(box.high, offset)) & (place + lane < total) ? size : 0;
  const uint end = subgroup_running_sum(warp, count);
  nearby->ends[search->depth + 1][lane] = end;
  nearby->shifts[search->depth + 1][lane] = first - (end - count);
  nearby->leaf_offsets[lane] = quad(offset[0], offset[1], offset[2], 0);
}

FUNCTION void gather_nearby(Warp warp, const TreeView* tree, const Members* members, Search* search,
                            LOCAL Nearby* nearby) {
  search->held = 0;
  sync_subgroup();
  while (search->depth >= 0 && search->held + kSubgroup <= kHeld) {
    const int depth = search->depth;
    const uint total = nearby->ends[depth][kSubgroup - 1];
    uint place = nearby->taken[depth];
    sync_subgroup();
    if (depth == (int)members->tree_levels) {
      place = gather_members(warp, members, search, nearby, place, total);
      search->depth -= place >= total ? 1 : 0;
    } else if (place < total) {
      open_cells(warp, tree, members, search, nearby, place, total);
      place += kSubgroup;
      ++search->depth;
    } else {
      --search->depth;
    }
    if (subgroup_lane() == 0) {
      nearby->taken[depth] = place;
      nearby->taken[depth + 1] = 0;
    }
    sync_subgroup();
  }
  search->gathered += search->held;
}

STRUCT(Hits) {
  uint member;
  float offset[3];

  Quad sink;
  uint word;
  uint words;
  uint bits;
};

FUNCTION uint is_hit(Quad point, Quad sink) {
  const float offset[3] = {point.x - sink.x, point.y - sink.y, point.z - sink.z};
  return length2_of(offset) <= larger(sink.w * sink.w, point.w) ? 1 : 0;
}

FUNCTION uint hits_among_32(LOCAL const Quad* points, Quad sink) {
  uint bits = 0;
#ifdef HAS_SSE
  for (uint i = 0; i < 32; i += 4) {
    __m128 x = _mm_loadu_ps(&points[i].x);
    __m128 y = _mm_loadu_ps(&points[i + 1].x);
    __m128 z = _mm_loadu_ps(&points[i + 2].x);
    __m128 w = _mm_loadu_ps(&points[i + 3].x);
    _MM_TRANSPOSE4_PS(x, y, z, w);
    x -= sink.x, y -= sink.y, z -= sink.z;
    bits |= _mm_movemask_ps(_mm_cmple_ps(x * x + y * y + z * z, _mm_max_ps(w, _mm_set1_ps(sink.w * sink.w)))) << i;
  }
#else
  UNROLL
  for (uint i = 0; i < 32; ++i) bits |= is_hit(points[i], sink) << i;
#endif
  return bits;
}

// Of this lane's share of the load. The sink finds itself too.
FUNCTION Hits find_hits(const Search* search, LOCAL const Nearby* nearby, Quad sink, uint* words) {
  const uint first = subgroup_lane() % search->share;
  const uint count = (search->held + search->share - 1 - first) / search->share;
  const Hits hits = {0, {0, 0, 0}, sink, 0, (count + 31) / 32, 0};
  for (uint word = 0; word < hits.words; ++word) {
    const uint some = least(count - 32 * word, 32);
    uint bits = 0;
    if (search->share == 1 && some == 32) {
      bits = hits_among_32(nearby->points + 32 * word, sink);
    } else {
      UNROLL_BY(4)
      for (uint i = 0; i < some; ++i)
        bits |= is_hit(nearby->points[first + (32 * word + i) * search->share], sink) << i;
    }
    words[word] = bits;
  }
  return hits;
}

FUNCTION bool next_hit(Hits* hits, const Search* search, LOCAL const Nearby* nearby, const uint* words) {
  while (hits->bits == 0 && hits->word < hits->words) hits->bits = words[hits->word++];
  if (hits->bits == 0) return false;
  const uint at =
      (subgroup_lane() & (search->share - 1)) + (32 * (hits->word - 1) + lowest_bit(hits->bits)) * search->share;
  hits->bits &= hits->bits - 1;
  const Quad point = nearby->points[at];
  hits->member = nearby->members[at];
  hits->offset[0] = point.x - hits->sink.x;
  hits->offset[1] = point.y - hits->sink.y;
  hits->offset[2] = point.z - hits->sink.z;
  return true;
}

END_SHARED
