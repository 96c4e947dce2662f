// The far field on GPUs and OpenCL: a warp for each sink, with its lanes over the sources.
#pragma once

#include "sim/modules/gravity/multipole/warp_walk.inl"

BEGIN_SHARED

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
CONSTANT(kResidentWalkers, 28);  // more warps to wait on loads, with 72 registers each
#else
CONSTANT(kResidentWalkers, kResidentWarps);
#endif

// The root's parent defers the root and has no field.
KERNEL(start_walk, WALK_PARAMETERS) {
  TAKE_ITEM(i);
  const Walk walk = WALK_VIEW(0, 0, 0);
  const WalkCounters none = {2, 0, {0, 0}, {0, 0}, {0, 0}};
  const Local empty = {{0}, 0};
  counters[i] = none;
  pool[4] = 0;
  pool[5] = 1;
  pool[4 + kListHeader] = root;

  lists[root + 1] = 1;
  locals[root + 1] = empty;
  cells[root + 1] = walk.tree.cells[root];
}

// Gives each cell its parent's expansion and its allowed error. `lanes`, a power of two, share a cell's list.
FUNCTION void inherit_cells(Warp warp, const Walk* walk, uint first, uint count, uint lanes) {
  const uint index = (group_index() * kWarp + lane_index()) / lanes;
  const uint cell = listed_sink(walk, first + least(index, count - 1));
  const uint parent = walk->tree.parents[cell];
  const Sink sink = sink_for_cell(&walk->tree, cell, 0, soft_at(walk, cell));
  float guess[4] = {0, 0, 0, 0};
  ListReader list = read_list(walk->lists[parent]);
  while (advance(walk, &list, kListRoom, false) > 0) {
    UNROLL_BY(4)
    for (uint i = lane_index() & (lanes - 1); i < list.taken; i += lanes) {
      const uint source = walk->pool[list.first + i];
      const Cell seen = load_cell(&walk->tree, source);
      const uint bodies[2] = {walk->tree.first_body[source], walk->tree.first_body[source + 1]};
      float offset[3];
      offset_to_source(offset, sink.cell, seen, walk->settings);
      add_source_to_guess(guess, &sink, offset, seen.centre.w, seen.rest.w, bodies, soft_at(walk, source),
                          walk->settings);
    }
  }
  UNROLL
  for (int k = 0; k < 4; ++k) guess[k] = warp_sum(warp, guess[k], lanes);  // NOLINT(modernize-loop-convert)
  if ((lane_index() & (lanes - 1)) != 0 || index >= count) return;
  const Local inherited = walk->locals[parent];
  walk->locals[cell] = inherited_by(sink.cell, walk->tree.cells[parent], &inherited, guess, walk->settings);
}

CONSTANT(kDeferredStart, 2 * kWarp);
CONSTANT(kNearStart, kDeferredStart + kListRoom);

STRUCT(SinkScratch) {
  Span stack[kStackSize];
  uint judged[kNearStart + kListRoom];  // those that wait to be absorbed, the deferred, and the near
};

// Where each of those ends.
STRUCT(JudgedEnds) {
  uint waiting;
  uint deferred;
  uint near;
};

FUNCTION void sort_judged(int kind, uint source, int verdict, Votes votes, JudgedEnds* ends, LOCAL uint* judged) {
  const bool is_near = kind == kLeafSink && verdict == kSumPairs;
  const uint end = verdict == kM2l ? ends->waiting : is_near ? ends->near : ends->deferred;
  const uint alike = verdict == kM2l ? votes.lanes[kM2l] : is_near ? votes.lanes[kSumPairs] : votes.lanes[kDefer];
  if ((verdict == kM2l) | is_near | (verdict == kDefer)) judged[end + lanes_below(alike)] = source;
  ends->waiting += count_ones(votes.lanes[kM2l]);
  ends->deferred += count_ones(votes.lanes[kDefer]);
  if (kind == kLeafSink) ends->near += count_ones(votes.lanes[kSumPairs]);
}

FUNCTION bool has_room(JudgedEnds ends) {
  return (ends.deferred <= kDeferredStart + kListRoom - kWarp) & (ends.near <= kNearStart + kListRoom - kWarp);
}

FUNCTION void add_warp_terms(Warp warp, GLOBAL float* sums, float* terms) {
  float rest = 0;
  UNROLL
  for (uint n = kWarp; n < kLocalTerms; ++n) {
    const float sum = warp_sum(warp, terms[n], kWarp);
    if (lane_index() == n - kWarp) rest = sum;
  }
  add_in_place(sums + lane_index(), transposed_sum(warp, terms));
  if (kWarp + lane_index() < kLocalTerms) add_in_place(sums + kWarp + lane_index(), rest);
}

FUNCTION void walk_cell(Warp warp, const Walk* walk, int kind, uint cell, uint first_openable,
                        LOCAL SinkScratch* scratch) {
  const uint lane = lane_index();
  const Sink sink = sink_for_cell(&walk->tree, cell, walk->locals[cell].allowed_error, soft_at(walk, cell));
  SourceStream sources = stream_of(walk, walk->lists[walk->tree.parents[cell]], scratch->stack);
  float terms[kLocalTerms] = {0};
  uint waiting = 0;
  uint by_m2l = 0;
  uint deferred = 0;
  uint near = 0;

  for (uint judged = 1; judged > 0;) {
    JudgedEnds ends = {waiting, kDeferredStart, kNearStart};
    do {
      uint source = 0;
      judged = next_sources(warp, walk, &sources, &source);
      if (judged > 0 || !MAY_SKIP_BARRIERS) {
        Votes votes;
        const int verdict = judge_batch(warp, walk, kind, &sink, &sources, source, judged, first_openable, &votes);
        sort_judged(kind, source, verdict, votes, &ends, scratch->judged);
      }
      // Sources wait until there is a whole warp of them, so that the costly expansion runs with every lane at work.
      const bool is_due = ends.waiting >= kWarp || judged == 0;
      if (MAY_SKIP_BARRIERS && !is_due) continue;
      const uint batch = is_due ? least(ends.waiting, kWarp) : 0;
      ends.waiting -= batch;
      by_m2l += batch;
      sync_warp();
      if (lane < batch) m2l_cell(terms, kLocalTerms, walk, &sink, scratch->judged[ends.waiting + lane]);
      sync_warp();
    } while (judged > 0 && has_room(ends));
    waiting = ends.waiting;
    deferred = extend_list(warp, walk, deferred, scratch->judged + kDeferredStart, ends.deferred - kDeferredStart);
    if (kind == kLeafSink) near = extend_list(warp, walk, near, scratch->judged + kNearStart, ends.near - kNearStart);
  }

  if (by_m2l > 0 || !MAY_SKIP_BARRIERS) add_warp_terms(warp, walk->locals[cell].terms, terms);
  count_work(walk, walk->counters->expansions, by_m2l);
  if (lane != 0) return;
  walk->lists[cell] = kind == kLeafSink ? near : deferred;
  if (kind != kLeafSink || deferred == 0) return;
  const CrowdedLeaf crowded = {cell, deferred};
  walk->crowded[add_atomically(&walk->counters->crowded_leaves, 1)] = crowded;
}

#define INHERIT_KERNEL(name, own_softs, is_periodic)                                  \
  GROUP_KERNEL(name, kWarp, 1, WALK_PARAMETERS, uint first, uint count, uint lanes) { \
    FORM_WARP(warp, 1);                                                               \
    const Walk walk = WALK_VIEW(own_softs, is_periodic, 0);                           \
    inherit_cells(warp, &walk, first, count, lanes);                                  \
  }

#define WALK_KERNEL(name, kind, own_softs, is_periodic, is_far)                                                    \
  GROUP_KERNEL(name, kWarp, kResidentWalkers, WALK_PARAMETERS, TASK_PARAMETERS, uint first, uint first_openable) { \
    FORM_WARP(warp, kWarp + 1);                                                                                    \
    SHARED SinkScratch scratch;                                                                                    \
    const Walk walk = WALK_VIEW(own_softs, is_periodic, is_far);                                                   \
    walk_cell(warp, &walk, kind, listed_sink(&walk, first + TAKE_TASK), first_openable, &scratch);                 \
  }

INHERIT_KERNEL(inherit_tree_level, 0, 0)
INHERIT_KERNEL(inherit_own_tree_level, 1, 0)
INHERIT_KERNEL(inherit_periodic_tree_level, 0, 1)
INHERIT_KERNEL(inherit_own_periodic_tree_level, 1, 1)
WALK_KERNEL(walk_branches, kBranchSink, 0, 0, 0)
WALK_KERNEL(walk_own_branches, kBranchSink, 1, 0, 0)
WALK_KERNEL(walk_periodic_branches, kBranchSink, 0, 1, 0)
WALK_KERNEL(walk_own_periodic_branches, kBranchSink, 1, 1, 0)
WALK_KERNEL(walk_leaves, kLeafSink, 0, 0, 0)
WALK_KERNEL(walk_own_leaves, kLeafSink, 1, 0, 0)
WALK_KERNEL(walk_periodic_leaves, kLeafSink, 0, 1, 0)
WALK_KERNEL(walk_own_periodic_leaves, kLeafSink, 1, 1, 0)
WALK_KERNEL(walk_far_branches, kBranchSink, settings.own_softs, 0, 1)
WALK_KERNEL(walk_far_leaves, kLeafSink, settings.own_softs, 0, 1)

END_SHARED
