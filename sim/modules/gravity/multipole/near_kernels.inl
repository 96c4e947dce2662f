// What the walk leaves to each leaf's bodies on GPUs and OpenCL: the local expansion and near pairs.
#pragma once

#include "sim/modules/gravity/multipole/near_sources.inl"

BEGIN_SHARED

// One whose bodies differ in their softening is too wide for any sink.
KERNEL(make_clumps, WALK_PARAMETERS, GLOBAL Quad* centres, GLOBAL float* radii) {
  TAKE_ITEM(i);
  const Walk walk = WALK_VIEW(settings.own_softs, 0, 0);
  const uint leaf = i / kClumpsInLeaf;
  const uint first = first_body[leaf] + i % kClumpsInLeaf * kClump;
  const uint end = first_body[leaf + 1];
  if (first >= end) return;
  Quad parts[kClump];
  bool alike = true;
  UNROLL
  for (uint k = 0; k < kClump; ++k) {
    const uint body = least(first + k, end - 1);
    parts[k] = load_constant(points + body);
    if (first + k >= end) parts[k].w = 0;
    const uint softs_start = first_body_soft(&walk.tree);
    alike &= soft_at(&walk, softs_start + body).middle == soft_at(&walk, softs_start + first).middle;
  }
  const Quad centre = centre_of_clump(parts);
  float radius2 = 0;
  UNROLL
  for (uint k = 0; k < kClump; ++k) {  // NOLINT(modernize-loop-convert)
    const float offset[3] = {parts[k].x - centre.x, parts[k].y - centre.y, parts[k].z - centre.z};
    radius2 = fmax(radius2, length2_of(offset));
  }
  const uint clump = first_clump_of(leaf, first);
  centres[clump] = centre;
  radii[clump] = alike ? square_root(radius2) : 1e18F;
}

KERNEL(bound_leaves, TREE_PARAMETERS, GLOBAL Quad* boxes) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  Quad low = load_constant(points + tree.first_body[leaf]);
  Quad high = low;
  UNROLL_BY(8)
  for (uint i = tree.first_body[leaf] + 1; i < tree.first_body[leaf + 1]; ++i) {
    const Quad point = load_constant(points + i);
    low = quad(fmin(low.x, point.x), fmin(low.y, point.y), fmin(low.z, point.z), 0);
    high = quad(fmax(high.x, point.x), fmax(high.y, point.y), fmax(high.z, point.z), 0);
  }
  const Quad reach = plus_times(plus_times(quad(0, 0, 0, 0), 0.5F, high), -0.5F, low);
  boxes[2 * (ulong)leaf] = plus_times(low, 1, reach);
  boxes[2 * (ulong)leaf + 1] = reach;
}

// Constants in each kernel.
STRUCT(Wanted) {
  bool acceleration;
  bool depth;
};

STRUCT(Targets) {
  float position[kMostPerLane][4];  // the last is for an own softening
  float sums[kMostPerLane][4];
};

// Meets the staged bodies with the first `per_lane` of a lane's targets, which must be a constant.
FUNCTION void meet_staged(Wanted wanted, uint per_lane, Targets* targets, LOCAL const Quad* staged,
                          LOCAL const float* staged_softs, uint count, uint own_start, WalkSettings settings) {
  const uint slice = lane_index() / kTargetGroups;
  UNROLL_BY(2)  // more, in all eight versions of this loop, overflows the instruction cache
  for (uint j = 0; j < count; j += kSourceSlices) {
    const Quad source = (staged + slice)[j];
    const float soft = settings.own_softs ? staged_softs[slice + j] : 0;
    UNROLL
    for (uint k = 0; k < kMostPerLane; ++k) {
      if (k >= per_lane) continue;
      const float* target = targets->position[k];
      const float gap[3] = {source.x - target[0], source.y - target[1], source.z - target[2]};
      const bool itself = j + slice == own_start + k * kTargetGroups + lane_index() % kTargetGroups;
      const float softening2 = softening2_of(target[3], soft, settings);
      if (wanted.acceleration)
        add_pair(true, targets->sums[k], gap[0], gap[1], gap[2], source.w, itself, softening2, settings);
      if (wanted.depth)
        add_pair(false, targets->sums[k], gap[0], gap[1], gap[2], source.w, itself, softening2, settings);
    }
  }
}

FUNCTION void meet_all_targets(Wanted wanted, uint count, Targets* targets, LOCAL const Quad* sources,
                               LOCAL const float* staged_softs, Staged staged, WalkSettings settings) {
  const uint per_lane = (count + kTargetGroups - 1) / kTargetGroups;
#define MEET(constant) \
  meet_staged(wanted, constant, targets, sources, staged_softs, staged.count, staged.own_start, settings)
  if (!MAY_SKIP_BARRIERS && (settings.is_periodic || settings.is_far)) {
    MEET(kMostPerLane);  // a driver for CPUs takes minutes to compile all eight
  } else if (per_lane <= 4) {
    per_lane <= 2 ? (per_lane == 1 ? MEET(1) : MEET(2)) : (per_lane == 3 ? MEET(3) : MEET(4));
  } else {
    per_lane <= 6 ? (per_lane == 5 ? MEET(5) : MEET(6)) : (per_lane == 7 ? MEET(7) : MEET(8));
  }
}

// Leaves the box that holds the targets in the scratch, once the warp has met again.
FUNCTION void bound_targets(const Targets* targets, float allowed_error, Soft soft, LOCAL NearScratch* scratch) {
  const uint lane = lane_index();
  LOCAL float* shown = (LOCAL float*)scratch->staged;
  sync_warp();
  UNROLL
  for (uint axis = 0; axis < 3; ++axis) {
    float low = targets->position[0][axis];
    float high = low;
    UNROLL
    for (uint k = 1; k < kMostPerLane; ++k) {
      low = fmin(low, targets->position[k][axis]);
      high = fmax(high, targets->position[k][axis]);
    }
    shown[axis * kWarp + lane] = low;
    shown[(3 + axis) * kWarp + lane] = high;
  }
  sync_warp();
  const Quad lows = scratch->staged[least(lane, 2) * (kWarp / 4)];
  const Quad highs = scratch->staged[(3 + least(lane, 2)) * (kWarp / 4)];
  const float low = fmin(fmin(lows.x, lows.y), fmin(lows.z, lows.w));
  const float high = fmax(fmax(highs.x, highs.y), fmax(highs.z, highs.w));
  if (lane >= 4) return;
  ((LOCAL float*)&scratch->box_middle)[lane] = lane < 3 ? 0.5F * (high + low) : allowed_error;
  ((LOCAL float*)&scratch->box_reach)[lane] = lane < 3 ? 0.5F * (high - low) : soft.middle - soft.range;
}

// Takes the bodies of the `chosen` lanes, and the last of them again in place of any more.
FUNCTION void take_targets(const Walk* walk, uint first, uint chosen, Targets* targets, LOCAL NearScratch* scratch) {
  const uint lane = lane_index();
  sync_warp();
  if ((chosen >> lane & 1) != 0) {
    const Quad point = load_constant(walk->tree.points + first + lane);
    scratch->staged[lanes_below(chosen)] =
        quad(point.x, point.y, point.z, soft_at(walk, first_body_soft(&walk->tree) + first + lane).middle);
  }
  sync_warp();
  UNROLL
  for (uint k = 0; k < kMostPerLane; ++k) {
    const Quad point = scratch->staged[least(k * kTargetGroups + lane % kTargetGroups, count_ones(chosen) - 1)];
    targets->position[k][0] = point.x;
    targets->position[k][1] = point.y;
    targets->position[k][2] = point.z;
    targets->position[k][3] = point.w;
  }
}

// Returns how many sources each target has met.
FUNCTION uint meet_near_leaves(Warp warp, Wanted wanted, const Walk* walk, Clumps clumps, uint leaf, uint count,
                               Targets* targets, LOCAL NearScratch* scratch, LOCAL float* staged_softs) {
  const uint first = walk->tree.first_body[leaf];
  uint met = 0;
  uint next = 0;
  uint listed = 0;
  Staged staged = {0, kStagedBodies};
  ListReader list = read_list(agreed(walk->lists[leaf]));
  while (next < listed || has_more(&list)) {
    if (next >= listed) {
      advance(walk, &list, kWarp, true);
      listed = list_near_leaves(warp, walk, clumps, leaf, &list, scratch);
      next = 0;
    }
    sync_warp();
    stage_leaves(warp, wanted.depth, walk, clumps, next, first, &staged, scratch, staged_softs);
    sync_warp();
    next += kLeavesAtOnce;
    if (staged.count <= kStagedBodies - kLeavesAtOnce * kLeafBodies && (next < listed || has_more(&list))) continue;
    meet_all_targets(wanted, count, targets, scratch->staged, staged_softs, staged, walk->settings);
    met += staged.count;
    staged.count = 0;
    staged.own_start = kStagedBodies;
  }
  return met;
}

// The targets are the active bodies. For potentials they are all, as each knows itself by its place.
FUNCTION void finish_leaf(Warp warp, Wanted wanted, const Walk* walk, Clumps clumps, uint leaf, FieldView field,
                          LOCAL NearScratch* scratch, LOCAL float* staged_softs) {
  const uint lane = lane_index();
  const uint first = walk->tree.first_body[leaf];
  const bool is_body = lane < bodies_in(&walk->tree, leaf);
  const uint chosen =
      warp_vote(warp, is_body && (wanted.depth || !field.active || field.active[walk->tree.rows[first + lane]] != 0));
  const uint count = count_ones(chosen);
  Targets targets = {{{0}}, {{0}}};
  take_targets(walk, first, chosen, &targets, scratch);
  bound_targets(&targets, walk->settings.clump_share * walk->locals[leaf].allowed_error, soft_at(walk, leaf), scratch);
  const uint met = meet_near_leaves(warp, wanted, walk, clumps, leaf, count, &targets, scratch, staged_softs);

  // A lane collects its target from every slice. Rows are one longer than a warp, to spread them over the banks.
  sync_warp();
  UNROLL
  for (uint k = 0; k < kMostPerLane; ++k) {
    const float* sums = targets.sums[k];
    scratch->staged[lane / kTargetGroups * (kWarp + 1) + k * kTargetGroups + lane % kTargetGroups] =
        quad(sums[1], sums[2], sums[3], sums[0]);
  }
  sync_warp();
  if ((chosen >> lane & 1) != 0) {
    const Local far = walk->locals[leaf];
    const Quad point = load_constant(walk->tree.points + first + lane);
    const float offset[3] = {point.x, point.y, point.z};
    float terms[4];
    shift_local(terms, 4, far.terms, 1.0F, offset);
    UNROLL
    for (uint slice = 0; slice < kSourceSlices; ++slice) {
      const Quad part = scratch->staged[slice * (kWarp + 1) + lanes_below(chosen)];
      terms[0] += part.w;
      terms[1] += part.x;
      terms[2] += part.y;
      terms[3] += part.z;
    }
    const uint row = walk->tree.rows[first + lane];
    if (wanted.acceleration) give_float32_field(field, row, true, field_from(terms, walk->settings));
    if (wanted.depth) give_float32_field(field, row, false, field_from(terms, walk->settings));
  }
  count_work(walk, walk->counters->pairs, met * count);
}

#define NEAR_KERNEL(name, acceleration, depth, own_softs, is_periodic, is_far)                                \
  GROUP_KERNEL(name, kWarp, kResidentWarps, WALK_PARAMETERS, TASK_PARAMETERS, FIELD_PARAMETERS,               \
               GLOBAL const Quad* centres, GLOBAL const float* radii, GLOBAL const Quad* boxes, uint first) { \
    const Wanted wanted = {acceleration, depth};                                                              \
    const Clumps clumps = {centres, radii, boxes};                                                            \
    FORM_WARP(warp, 1);                                                                                       \
    SHARED NearScratch scratch;                                                                               \
    SHARED float staged_softs[(own_softs) ? kStagedBodies + kSourceSlices : 1];                               \
    const Walk walk = WALK_VIEW(own_softs, is_periodic, is_far);                                              \
    const FieldView field = FIELD_VIEW;                                                                       \
    for (uint i = TAKE_TASK; i < tasks; i = tickets ? TAKE_TASK : i + items)                                  \
      finish_leaf(warp, wanted, &walk, clumps, listed_sink(&walk, first + i), field, &scratch, staged_softs); \
  }

NEAR_KERNEL(sum_near_accelerations, true, false, 0, 0, 0)
NEAR_KERNEL(sum_own_near_accelerations, true, false, 1, 0, 0)
NEAR_KERNEL(sum_periodic_near_accelerations, true, false, 0, 1, 0)
NEAR_KERNEL(sum_own_periodic_near_accelerations, true, false, 1, 1, 0)
NEAR_KERNEL(sum_near_potentials, false, true, 0, 0, 0)
NEAR_KERNEL(sum_own_near_potentials, false, true, 1, 0, 0)
NEAR_KERNEL(sum_periodic_near_potentials, false, true, 0, 1, 0)
NEAR_KERNEL(sum_own_periodic_near_potentials, false, true, 1, 1, 0)
NEAR_KERNEL(sum_near_accelerations_and_potentials, true, true, 0, 0, 0)
NEAR_KERNEL(sum_changeover_accelerations, true, false, 0, 0, 1)
NEAR_KERNEL(sum_own_changeover_accelerations, true, false, 1, 0, 1)
NEAR_KERNEL(sum_changeover_potentials, false, true, 0, 0, 1)
NEAR_KERNEL(sum_own_changeover_potentials, false, true, 1, 0, 1)

END_SHARED
