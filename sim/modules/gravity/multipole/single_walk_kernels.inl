// Walks for single bodies on GPUs and OpenCL, with a warp for each.
#pragma once

#include "sim/modules/gravity/multipole/warp_walk.inl"

BEGIN_SHARED

CONSTANT(kLanesForSource, 4);

// Every lane gets the field of the stream's sources.
FUNCTION Quad walk_body(Warp warp, const Walk* walk, bool acceleration, SingleWalk single_walk, SourceStream sources,
                        LOCAL uint* near) {
  const uint lane = lane_index();
  const uint softs_start = first_body_soft(&walk->tree);
  const Sink sink = sink_for_body(&walk->tree, single_walk.leaf, single_walk.body, single_walk.allowed_error,
                                  soft_at(walk, softs_start + single_walk.body));
  const Cell home = load_cell(&walk->tree, single_walk.leaf);
  const Quad own = walk->tree.points[single_walk.body];
  float sums[4] = {0, 0, 0, 0};
  while (sources.top > 0 || sources.listed > 0) {
    uint source = 0;
    const uint judged = next_sources(warp, walk, &sources, &source);
    Votes votes;
    const int verdict = judge_batch(warp, walk, kBodySink, &sink, &sources, source, judged, walk->tree.leaves, &votes);
    if (verdict == kM2l) m2l_cell(sums, 4, walk, &sink, source);
    if (verdict == kSumPairs) near[lanes_below(votes.lanes[kSumPairs])] = source;
    sync_warp();
    for (uint k = lane / kLanesForSource; k < count_ones(votes.lanes[kSumPairs]); k += kWarp / kLanesForSource) {
      float offset[3];
      offset_to_source(offset, home, load_cell(&walk->tree, near[k]), walk->settings);
      const uint end = walk->tree.first_body[near[k] + 1];
      UNROLL_BY(4)
      for (uint i = walk->tree.first_body[near[k]] + lane % kLanesForSource; i < end; i += kLanesForSource) {
        const Quad point = moved_by(load_constant(walk->tree.points + i), offset);
        add_pair(acceleration, sums, point.x - own.x, point.y - own.y, point.z - own.z, point.w, i == single_walk.body,
                 softening2_of(sink.soft.middle, soft_at(walk, softs_start + i).middle, walk->settings),
                 walk->settings);
      }
    }
    sync_warp();
  }
  UNROLL
  for (int k = 0; k < 4; ++k) sums[k] = warp_sum(warp, sums[k], kWarp);  // NOLINT(modernize-loop-convert)
  return field_from(sums, walk->settings);
}

// For each body of each crowded leaf. It adds to what the near field gave.
FUNCTION void walk_crowd(Warp warp, const Walk* walk, FieldView field, uint first, bool acceleration, LOCAL Span* stack,
                         LOCAL uint* near) {
  const CrowdedLeaf task = walk->crowded[first + group_index() / kLeafBodies];
  const uint body = walk->tree.first_body[task.leaf] + group_index() % kLeafBodies;
  const bool is_body = body < walk->tree.first_body[task.leaf + 1] && is_active(field, walk->tree.rows[body]);
  const SingleWalk single_walk = {task.leaf, is_body ? body : walk->tree.first_body[task.leaf],
                                  walk->locals[task.leaf].allowed_error};
  const Quad sum =
      walk_body(warp, walk, acceleration, single_walk, stream_of(walk, is_body ? task.list : 0, stack), near);
  if (lane_index() != 0 || !is_body) return;
  give_float32_field(field, walk->tree.rows[single_walk.body], acceleration, sum);
  count_work(walk, walk->counters->single_body_walks, 1);
}

#define CROWD_KERNEL(name, is_periodic, is_far)                                                    \
  GROUP_KERNEL(name, kWarp, 1, WALK_PARAMETERS, FIELD_PARAMETERS, uint first, uint acceleration) { \
    FORM_WARP(warp, 1);                                                                            \
    SHARED Span stack[kStackSize];                                                                 \
    SHARED uint near[kWarp];                                                                       \
    const Walk walk = WALK_VIEW(settings.own_softs, is_periodic, is_far);                          \
    const FieldView field = FIELD_VIEW;                                                            \
    walk_crowd(warp, &walk, field, first, acceleration != 0, stack, near);                         \
  }

#define SINGLE_WALK_KERNEL(name, is_periodic)                                                                          \
  GROUP_KERNEL(name, kWarp, 1, WALK_PARAMETERS, FIELD_PARAMETERS, GLOBAL const SingleWalk* single_walks, uint first) { \
    FORM_WARP(warp, 1);                                                                                                \
    SHARED Span stack[kStackSize];                                                                                     \
    SHARED uint near[kWarp];                                                                                           \
    const Walk walk = WALK_VIEW(settings.own_softs, is_periodic, 0);                                                   \
    const FieldView field = FIELD_VIEW;                                                                                \
    const SingleWalk single_walk = single_walks[first + group_index()];                                                \
    const SourceStream sources = {read_list(0), stack, 0, 1, root};                                                    \
    const Quad sum = walk_body(warp, &walk, true, single_walk, sources, near);                                         \
    if (lane_index() == 0) give_float32_field(field, rows[single_walk.body], true, sum);                               \
  }

CROWD_KERNEL(walk_crowds, 0, 0)
CROWD_KERNEL(walk_periodic_crowds, 1, 0)
CROWD_KERNEL(walk_far_crowds, 0, 1)
SINGLE_WALK_KERNEL(walk_from_root, 0)
SINGLE_WALK_KERNEL(walk_periodic_from_root, 1)

END_SHARED
