// What the warps of the downward pass share: lists of cells, and the stream of sources that a sink judges.
#pragma once

#include "sim/compute/tasks.inl"
#include "sim/modules/gravity/multipole/walk.inl"

BEGIN_SHARED

// The work is counted in two words each.
STRUCT(WalkCounters) {
  uint list_fours;
  uint crowded_leaves;
  uint pairs[2];
  uint expansions[2];
  uint single_body_walks[2];
};

// A leaf whose bodies must each walk a list alone.
STRUCT(CrowdedLeaf) {
  uint leaf;
  uint list;
};

STRUCT(Walk) {
  TreeView tree;
  WalkSettings settings;
  GLOBAL Local* locals;
  GLOBAL uint* lists;  // for each cell: the sources it defers, or for a leaf its near leaves
  GLOBAL uint* pool;
  uint pool_fours;
  GLOBAL CrowdedLeaf* crowded;
  GLOBAL WalkCounters* counters;
  uint counting;  // whether to count the work
  GLOBAL const Soft* softs;
  GLOBAL const uint* sinks;  // the cells to visit; null for all
};

#define WALK_PARAMETERS                                                                                \
  TREE_PARAMETERS, WalkSettings settings, GLOBAL Local *locals, GLOBAL uint *lists, GLOBAL uint *pool, \
      uint pool_fours, GLOBAL CrowdedLeaf *crowded, GLOBAL WalkCounters *counters, uint counting,      \
      GLOBAL const Soft *softs, GLOBAL const uint *sinks
#define WALK_VIEW(own_softs, is_periodic, is_far)                                                                      \
  {                                                                                                                    \
    TREE_VIEW, fixed_as(settings, own_softs, is_periodic, is_far), locals, lists, pool, pool_fours, crowded, counters, \
        counting, softs, sinks                                                                                         \
  }

FUNCTION uint listed_sink(const Walk* walk, uint place) { return walk->sinks ? walk->sinks[place] : place; }

FUNCTION Soft soft_at(const Walk* walk, uint index) { return soft_of(walk->softs, index, walk->settings); }

FUNCTION void count_work(const Walk* walk, GLOBAL uint* counter, uint amount) {
  if (walk->counting && lane_index() == 0) tally(counter, amount);
}

// A list is a chain of segments in the pool: the next segment's place (in fours of words; 0 ends the chain), a length,
// and that many cells. Where a segment lands varies from run to run, but the order within a list does not. A segment
// that does not fit is dropped; the host sees that in the counters, enlarges the pool and repeats the walk.
CONSTANT(kListHeader, 2);
CONSTANT(kListRoom, 128);

// Puts cells that a warp has gathered before a list, as one segment, and returns the longer list.
FUNCTION uint extend_list(Warp warp, const Walk* walk, uint list, LOCAL const uint* cells, uint count) {
  if (MAY_SKIP_BARRIERS && count == 0) return list;
  const uint fours = (kListHeader + count + 3) / 4;
  uint place = 0;
  if (count > 0 && lane_index() == 0) place = add_atomically(&walk->counters->list_fours, fours);
  place = from_lane(warp, place, 0);
  sync_warp();
  const bool fits = count > 0 && place + fours <= walk->pool_fours;
  if (fits) {
    GLOBAL uint* segment = walk->pool + 4 * (ulong)place;
    if (lane_index() < kListHeader) segment[lane_index()] = lane_index() == 0 ? list : count;
    NO_UNROLL
    for (uint i = lane_index(); i < count; i += kWarp) segment[kListHeader + i] = cells[i];
  }
  sync_warp();
  return fits ? place : list;
}

STRUCT(ListReader) {
  uint first;  // in the pool
  uint taken;
  uint left;
  uint next_segment;
};

FUNCTION ListReader read_list(uint list) {
  const ListReader reader = {0, 0, 0, list};
  return reader;
}

// Moves on by up to `most` cells, which then start at `first`. Returns how many; 0 at the end.
FUNCTION uint advance(const Walk* walk, ListReader* list, uint most, bool as_warp) {
  list->first += list->taken;
  if (list->left == 0 && list->next_segment != 0) {
    GLOBAL const uint* segment = walk->pool + 4 * (ulong)list->next_segment;
    list->first = 4 * list->next_segment + kListHeader;
    list->left = as_warp ? agreed(segment[1]) : segment[1];
    list->next_segment = as_warp ? agreed(segment[0]) : segment[0];
  }
  list->taken = least(most, list->left);
  list->left -= list->taken;
  return list->taken;
}

STRUCT(Span) {
  uint first;
  uint count;
}
ALIGNED(8);

// A batch opens at most a warp of cells, and their children are used up before any older ones.
CONSTANT(kStackSize, kWarp*(kMostTreeLevels - 1));

// Hands a warp its sources a batch at a time: the children of cells that it opened, or else more of its list.
STRUCT(SourceStream) {
  ListReader list;
  LOCAL Span* stack;
  uint top;
  uint listed;
  uint listed_source;
};

FUNCTION void read_ahead(const Walk* walk, SourceStream* stream) {
  stream->listed = advance(walk, &stream->list, kWarp, true);
  if (lane_index() < stream->listed) stream->listed_source = walk->pool[stream->list.first + lane_index()];
}

FUNCTION SourceStream stream_of(const Walk* walk, uint list, LOCAL Span* stack) {
  SourceStream stream = {read_list(agreed(list)), stack, 0, 0, 0};
  read_ahead(walk, &stream);
  return stream;
}

FUNCTION uint next_children(Warp warp, SourceStream* stream, uint* source) {
  sync_warp();
  const uint lane = lane_index();
  Span span = {0, 0};
  if (lane < stream->top) span = stream->stack[stream->top - 1 - lane];
  const uint end = running_sum(warp, span.count);
  const uint begin = end - span.count;
  const bool starts_here = span.count > 0 && begin < kWarp;
  const uint starts = warp_or(warp, starts_here ? 1U << begin : 0);
  *source = from_lane(warp, span.first - begin, count_ones(starts << (kWarp - 1 - lane)) - 1) + lane;
  const uint last_end = from_lane(warp, end, count_ones(starts) - 1);
  if (starts_here && end > kWarp) {
    const Span rest = {span.first + (kWarp - begin), end - kWarp};
    stream->stack[stream->top - 1 - lane] = rest;
  }
  stream->top -= count_ones(starts) - (last_end > kWarp ? 1 : 0);
  sync_warp();
  return least(last_end, kWarp);
}

// Returns how many lanes got a source; 0 at the end.
FUNCTION uint next_sources(Warp warp, const Walk* walk, SourceStream* stream, uint* source) {
  uint count = stream->listed;
  if (stream->top > 0) {
    count = next_children(warp, stream, source);
  } else {
    *source = stream->listed_source;
    read_ahead(walk, stream);
  }
  return agreed(count);
}

// Judges a batch, and hands the stream what must be opened, which no cell below `first_openable` is. Spare lanes judge
// a stand-in, which is cheaper than branching round them.
FUNCTION int judge_batch(Warp warp, const Walk* walk, int kind, const Sink* sink, SourceStream* stream, uint source,
                         uint count, uint first_openable, Votes* votes) {
  const bool real = lane_index() < count;
  const uint cell = real ? source : 0;
  uint bodies[2];
  uint children[2];
  load_pair_early(bodies, walk->tree.first_body + cell);
  load_pair_early(children, walk->tree.first_child + cell);
  const Cell seen = load_cell(&walk->tree, cell);
  float offset[3];
  offset_to_source(offset, sink->cell, seen, walk->settings);
  const int judged = judge(kind, sink, length2_of(offset), seen.centre.w, seen.rest.w, bodies, cell >= first_openable,
                           soft_at(walk, cell), walk->settings);
  const int verdict = real ? judged : kIgnore;
  *votes = warp_votes(warp, verdict);
  stream->top += count_ones(votes->lanes[kOpen]);
  const Span opened = {children[0], children[1] - children[0]};
  if (verdict == kOpen) stream->stack[stream->top - 1 - lanes_below(votes->lanes[kOpen])] = opened;
  return verdict;
}

FUNCTION void m2l_cell(float* terms, int count, const Walk* walk, const Sink* sink, uint source) {
  const Cell cell = load_cell(&walk->tree, source);
  float offset[3];
  offset_to_source(offset, cell, sink->cell, walk->settings);
  float multipole[kMultipoleTerms];
  load_multipole(multipole, &walk->tree, source, cell.rest.w);
  const float softening2 = softening2_of(sink->soft.middle, soft_at(walk, source).middle, walk->settings);
  float shares[kOrder + 1];
  find_shares(shares, length2_of(offset) + softening2, &walk->settings.cut, 1.0F);
  add_multipole_to_local(terms, count, multipole, offset, softening2, walk->settings.floor2,
                         walk->settings.is_periodic ? shares : 0);  // NOLINT(modernize-use-nullptr)
}

// Adds the acceleration of a source to sums[1..3], or its potential to sums[0].
FUNCTION void add_pair(bool acceleration, float* sums, float dx, float dy, float dz, float mass, bool itself,
                       float softening2, WalkSettings settings) {
  const float distance2 = softened_distance2(dx, dy, dz, softening2);
  if (acceleration && settings.is_periodic) {
    add_scaled(sums + 1, mass * cut_inverse_cube(distance2, inverse_sqrt(distance2), &settings.cut, 1.0F), dx, dy, dz);
  } else if (acceleration && settings.is_far) {
    add_scaled(sums + 1, mass * far_inverse_cube(inverse_cube(distance2), distance2, settings.per_changeover, 1.0F), dx,
               dy, dz);
  } else if (acceleration) {
    add_acceleration(sums + 1, dx, dy, dz, mass, softening2);
  } else {
    const float depth = settings.is_periodic ? cut_inverse(distance2, settings.floor2, &settings.cut, 1.0F)
                        : settings.is_far    ? far_inverse(distance2, settings.per_changeover, 1.0F)
                                             : potential_depth(dx, dy, dz, 1.0F, softening2, settings.floor2);
    sums[0] = mul_add(mass, itself ? 0 : depth, sums[0]);
  }
}

END_SHARED
