// Brings the bodies of a sink's near leaves into a warp's local memory, as offsets from the sink's centre. A clump of
// four that is far enough from all of the sink's bodies comes as one, which spares 40% of the pairs.
#pragma once

#include "sim/modules/gravity/multipole/clumps.inl"
#include "sim/modules/gravity/multipole/warp_walk.inl"

BEGIN_SHARED

// A warp is 4 groups of targets by 8 slices of sources, so a leaf of any size keeps nearly all lanes busy.
CONSTANT(kTargetGroups, 4);
CONSTANT(kSourceSlices, kWarp / kTargetGroups);
CONSTANT(kMostPerLane, kLeafBodies / kTargetGroups);

CONSTANT(kLeavesAtOnce, kWarp / kClumpsInLeaf);

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
CONSTANT(kStagedBodies, 512);  // elsewhere their memory would leave room for fewer warps
#else
CONSTANT(kStagedBodies, 264);
#endif

STRUCT(NearLeaf) {
  float offset[3];
  uint first_clump;
}
ALIGNED(16);

STRUCT(NearScratch) {
  Quad staged[kStagedBodies + kSourceSlices];
  NearLeaf leaves[kWarp];  // a batch of the list
  Span bodies[kWarp];
  Quad box_middle;  // of the sink's bodies; w is its allowed error
  Quad box_reach;   // w is their least half_square() of an own softening
};

STRUCT(Staged) {
  uint count;
  uint own_start;  // where the sink's own bodies are, if they are there and depths are wanted
};

FUNCTION bool has_more(const ListReader* list) { return list->left > 0 || list->next_segment != 0; }

FUNCTION float gap2_from(Quad centre, Quad box_middle, Quad box_reach, float softening2) {
  return softened_distance2(fmax(fabs(centre.x - box_middle.x) - box_reach.x, 0.0F),
                            fmax(fabs(centre.y - box_middle.y) - box_reach.y, 0.0F),
                            fmax(fabs(centre.z - box_middle.z) - box_reach.z, 0.0F), softening2);
}

// Each lane looks up one leaf. Returns how many are listed, which leaves out those beyond the cutoff.
FUNCTION uint list_near_leaves(Warp warp, const Walk* walk, Clumps clumps, uint leaf, const ListReader* list,
                               LOCAL NearScratch* scratch) {
  Span bodies = {0, 0};
  NearLeaf near = {{0, 0, 0}, 0};
  sync_warp();
  if (lane_index() < list->taken) {
    const uint source = walk->pool[list->first + lane_index()];
    const Cell cell = load_cell(&walk->tree, source);
    bodies.first = walk->tree.first_body[source];
    bodies.count = bodies_in(&walk->tree, source);
    near.first_clump = first_clump_of(source, bodies.first);
    offset_to_source(near.offset, load_cell(&walk->tree, leaf), cell, walk->settings);
    if (walk->settings.is_periodic) {
      const float gap2 =
          gap2_from(moved_by(load_constant(clumps.boxes + 2 * (ulong)source), near.offset), scratch->box_middle,
                    plus_times(scratch->box_reach, 1, load_constant(clumps.boxes + 2 * (ulong)source + 1)), 0);
      if (is_cut_off(quick_root(gap2), cell.rest.w, 0.5F * scratch->box_middle.w, walk->settings.cut.per_cutoff))
        bodies.count = 0;
    }
  }
  uint place = lane_index();
  uint count = list->taken;
  if (walk->settings.is_periodic) {
    const uint kept = warp_vote(warp, bodies.count > 0);
    count = count_ones(kept);
    place = bodies.count > 0 ? lanes_below(kept) : count + lanes_below(~kept);
  }
  scratch->bodies[place] = bodies;
  scratch->leaves[place] = near;
  return count;
}

// A bit for each of a clump's bodies.
FUNCTION uint within_cutoff_of(const Quad* points, Quad box_middle, Quad box_reach, float per_cutoff) {
  const Quad reach = plus_times(quad(0, 0, 0, 0), -per_cutoff, box_reach);
  uint within = 0;
  UNROLL
  for (uint k = 0; k < kClump; ++k) {
    const float gap2 =
        softened_distance2(positive_part(mul_add(fabs(points[k].x - box_middle.x), per_cutoff, reach.x)),
                           positive_part(mul_add(fabs(points[k].y - box_middle.y), per_cutoff, reach.y)),
                           positive_part(mul_add(fabs(points[k].z - box_middle.z), per_cutoff, reach.z)), 0.0F);
    within |= gap2 < 1 ? 1U << k : 0;
  }
  return within;
}

// Adds the next few of the listed leaves, with a lane for each clump, and then a slice of massless bodies. The sink's
// own bodies start at `own_first`.
FUNCTION void stage_leaves(Warp warp, bool wants_potential, const Walk* walk, Clumps clumps, uint next, uint own_first,
                           Staged* staged, LOCAL NearScratch* scratch, LOCAL float* staged_softs) {
  const uint lane = lane_index();
  const Span leaf = scratch->bodies[next + lane / kClumpsInLeaf];
  const NearLeaf near = scratch->leaves[next + lane / kClumpsInLeaf];
  const uint skipped = lane % kClumpsInLeaf * kClump;
  const uint size = least(leaf.count - least(skipped, leaf.count), kClump);
  const uint own = size > 0 ? lane % kClumpsInLeaf : 0;
  const uint first = leaf.first + own * kClump;
  const Quad centre = moved_by(load_constant(clumps.centres + near.first_clump + own), near.offset);
  const float radius = clumps.radii[near.first_clump + own];
  Quad points[kClump];
  float softs[kClump];
  UNROLL
  for (uint k = 0; k < kClump; ++k) {
    points[k] = moved_by(load_constant(walk->tree.points + first + k), near.offset);
    softs[k] = soft_at(walk, first_body_soft(&walk->tree) + first + k).middle;
  }

  const Quad reach = scratch->box_reach;
  const bool is_own = wants_potential && leaf.first == own_first;  // no body may feel its own potential
  const Quad middle = scratch->box_middle;
  const float softening2 = softening2_of(fmax(reach.w, 0.0F), softs[0], walk->settings);
  const bool merges =
      !is_own & monopole_suffices(middle.w, radius, centre.w, gap2_from(centre, middle, reach, softening2));
  if (merges) points[0] = centre;
  uint kept = (1U << least(size, merges ? 1 : kClump)) - 1;
  // A small sink, as in a halo, lists little beyond the cutoff.
  if (walk->settings.is_periodic && (reach.x + reach.y + reach.z) * walk->settings.cut.per_cutoff > 0.4F) {
    const bool is_lost = is_cut_off(quick_root(gap2_from(centre, middle, reach, 0)) - radius, centre.w, 0.5F * middle.w,
                                    walk->settings.cut.per_cutoff);
    kept &= is_lost ? 0 : within_cutoff_of(points, middle, reach, walk->settings.cut.per_cutoff);
  }
  const uint given = walk->settings.is_periodic ? count_ones(kept) : least(size, merges ? 1 : kClump);
  const uint end = staged->count + running_sum(warp, given);
  UNROLL
  for (uint k = 0, place = end - given; k < kClump; ++k) {
    if (walk->settings.is_periodic ? (kept >> k & 1) == 0 : k >= given) continue;
    const uint own_place = walk->settings.is_periodic ? place++ : place + k;
    scratch->staged[own_place] = points[k];
    if (walk->settings.own_softs) staged_softs[own_place] = softs[k];
  }
  if (wants_potential) {
    const uint found = warp_or(warp, is_own && skipped == 0 && size > 0 ? end - given + 1 : 0);
    if (found > 0) staged->own_start = found - 1;
  }
  staged->count = from_lane(warp, end, kWarp - 1);
  if (lane >= kSourceSlices) return;
  scratch->staged[staged->count + lane] = quad(0, 0, 0, 0);
  if (walk->settings.own_softs) staged_softs[staged->count + lane] = 1;
}

END_SHARED
