// Walks for single bodies on GPUs and OpenCL, with a team for each.
#pragma once

#include "sim/forces/multipole/team_walk.inl"

BEGIN_SHARED

CONSTANT(kLanesForSource, 4);

// Every lane gets the field of the stream's sources.
FUNCTION Quad walk_body(Team team, const Walk* walk, bool pull, Loner loner, SourceStream sources, LOCAL uint* near) {
  const uint lane = lane_index();
  const uint softs_start = first_body_soft(&walk->tree);
  const Sink sink =
      sink_for_body(&walk->tree, loner.leaf, loner.body, loner.allowed_error, soft_at(walk, softs_start + loner.body));
  const Cell home = load_cell(&walk->tree, loner.leaf);
  const Quad own = walk->tree.points[loner.body];
  float sums[4] = {0, 0, 0, 0};
  while (sources.top > 0 || sources.listed > 0) {
    uint source = 0;
    const uint judged = next_sources(team, walk, &sources, &source);
    Votes votes;
    const int verdict = judge_batch(team, walk, kBodySink, &sink, &sources, source, judged, walk->tree.leaves, &votes);
    if (verdict == kAbsorb) absorb_cell(sums, 4, walk, &sink, source);
    if (verdict == kSumPairs) near[lanes_below(votes.lanes[kSumPairs])] = source;
    sync_team();
    for (uint k = lane / kLanesForSource; k < count_ones(votes.lanes[kSumPairs]); k += kTeam / kLanesForSource) {
      float offset[3];
      offset_to_source(offset, home, load_cell(&walk->tree, near[k]), walk->settings);
      const uint end = walk->tree.first_body[near[k] + 1];
      UNROLL_BY(4)
      for (uint i = walk->tree.first_body[near[k]] + lane % kLanesForSource; i < end; i += kLanesForSource) {
        const Quad point = moved_by(load_constant(walk->tree.points + i), offset);
        add_pair(pull, sums, point.x - own.x, point.y - own.y, point.z - own.z, point.w, i == loner.body,
                 softening2_of(sink.soft.middle, soft_at(walk, softs_start + i).middle, walk->settings),
                 walk->settings);
      }
    }
    sync_team();
  }
  UNROLL
  for (int k = 0; k < 4; ++k) sums[k] = team_sum(team, sums[k], kTeam);  // NOLINT(modernize-loop-convert)
  return field_from(sums, walk->settings);
}

// For each body of each crowded leaf. It adds to what the near field gave.
FUNCTION void walk_crowd(Team team, const Walk* walk, FieldView field, uint first, bool pull, LOCAL Span* stack,
                         LOCAL uint* near) {
  const CrowdedLeaf task = walk->crowded[first + group_index() / kLeafBodies];
  const bool is_body = group_index() % kLeafBodies < bodies_in(&walk->tree, task.leaf);
  const Loner loner = {task.leaf, walk->tree.first_body[task.leaf] + (is_body ? group_index() % kLeafBodies : 0),
                       walk->locals[task.leaf].allowed_error};
  const Quad sum = walk_body(team, walk, pull, loner, stream_of(walk, is_body ? task.list : 0, stack), near);
  if (lane_index() != 0 || !is_body) return;
  give_narrow_field(field, walk->tree.rows[loner.body], pull, sum);
  count_work(walk, walk->counters->lone_walks, 1);
}

#define CROWD_KERNEL(name, is_periodic)                                                    \
  GROUP_KERNEL(name, kTeam, 1, WALK_PARAMETERS, FIELD_PARAMETERS, uint first, uint pull) { \
    FORM_TEAM(team, 1);                                                                    \
    SHARED Span stack[kStackSize];                                                         \
    SHARED uint near[kTeam];                                                               \
    const Walk walk = WALK_VIEW(settings.own_softs, is_periodic);                          \
    const FieldView field = FIELD_VIEW;                                                    \
    walk_crowd(team, &walk, field, first, pull != 0, stack, near);                         \
  }

#define LONE_KERNEL(name, is_periodic)                                                                      \
  GROUP_KERNEL(name, kTeam, 1, WALK_PARAMETERS, FIELD_PARAMETERS, GLOBAL const Loner* loners, uint first) { \
    FORM_TEAM(team, 1);                                                                                     \
    SHARED Span stack[kStackSize];                                                                          \
    SHARED uint near[kTeam];                                                                                \
    const Walk walk = WALK_VIEW(settings.own_softs, is_periodic);                                           \
    const FieldView field = FIELD_VIEW;                                                                     \
    const Loner loner = loners[first + group_index()];                                                      \
    const SourceStream sources = {read_list(0), stack, 0, 1, root};                                         \
    const Quad sum = walk_body(team, &walk, true, loner, sources, near);                                    \
    if (lane_index() == 0) give_narrow_field(field, rows[loner.body], true, sum);                           \
  }

CROWD_KERNEL(walk_crowds, 0)
CROWD_KERNEL(walk_periodic_crowds, 1)
LONE_KERNEL(walk_from_root, 0)
LONE_KERNEL(walk_periodic_from_root, 1)

END_SHARED
