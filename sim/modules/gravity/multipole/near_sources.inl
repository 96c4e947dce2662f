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

FUNCTION bool has_more(const ListReader* list, uint next) {
  return next < list->taken || list->left > 0 || list->next_segment != 0;
}

// Each lane looks up one leaf.
FUNCTION void list_near_leaves(const Walk* walk, uint leaf, const ListReader* list, LOCAL NearScratch* scratch) {
  Span bodies = {0, 0};
  NearLeaf near = {{0, 0, 0}, 0};
  if (lane_index() < list->taken) {
    const uint source = walk->pool[list->first + lane_index()];
    bodies.first = walk->tree.first_body[source];
    bodies.count = bodies_in(&walk->tree, source);
    near.first_clump = first_clump_of(source, bodies.first);
    offset_to_source(near.offset, load_cell(&walk->tree, leaf), load_cell(&walk->tree, source), walk->settings);
  }
  scratch->bodies[lane_index()] = bodies;
  scratch->leaves[lane_index()] = near;
}

FUNCTION float gap2_from(Quad centre, Quad box_middle, Quad box_reach, float softening2) {
  return softened_distance2(fmax(fabs(centre.x - box_middle.x) - box_reach.x, 0.0F),
                            fmax(fabs(centre.y - box_middle.y) - box_reach.y, 0.0F),
                            fmax(fabs(centre.z - box_middle.z) - box_reach.z, 0.0F), softening2);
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
  const bool is_lost =
      (walk->settings.is_periodic != 0) & is_cut_off(square_root(gap2_from(centre, middle, reach, 0)) - radius,
                                                     centre.w, 0.5F * middle.w, walk->settings.cut.per_cutoff);
  if (merges) points[0] = centre;
  const uint given = least(size, merges ? 1 : kClump) * (uint)!is_lost;
  const uint end = staged->count + running_sum(warp, given);
  UNROLL
  for (uint k = 0; k < kClump; ++k) {
    if (k >= given) continue;
    scratch->staged[end - given + k] = points[k];
    if (walk->settings.own_softs) staged_softs[end - given + k] = softs[k];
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
