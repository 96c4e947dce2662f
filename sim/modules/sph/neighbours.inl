// The fluids that lie near the sinks of a job, as they are now. A subgroup walks the tree for the sinks' box, and holds
// what is near it, a load at a time.
//
//   Search search = search_round(...);
//   do {
//     gather_nearby(warp, &fluids, &moment, &search, &nearby);
//     for (Picks picks = pick_neighbours(...); take_neighbour(...);) { FOR_SEATS(k) ... nearby.load[picks.held] }
//   } while (!is_done(&search));
#pragma once

#include "sim/modules/sph/search_in_lanes.inl"
#include "sim/modules/sph/search_in_vectors.inl"

BEGIN_SHARED

FUNCTION void gather_in(Warp warp, const Fluids* fluids, const GasMoment* moment, Search* search, LOCAL Nearby* nearby,
                        bool is_periodic) {
  const float elapsed = elapsed_since(fluids, fluids->tree.fitted, moment);
  if (search->taken >= search->listed) search->listed = search->taken = 0;
  if (!MAY_SKIP_BARRIERS || can_list(search)) {
    do {
      sync_subgroup();
      test_family(warp, fluids, elapsed, search, nearby, is_periodic);
    } while (can_list(search));
  }
  if (search->taken == 0) search->ever_listed += search->listed;
  search->held = 0;
  sync_subgroup();
  if (!MAY_SKIP_BARRIERS || can_stage(search)) {
    do {
      stage_fluids(warp, fluids, moment, search, nearby, is_periodic);
      search->taken += kStaged / kCluster;
    } while (can_stage(search));
  }
  pad_load(search, nearby);
  sync_subgroup();
}

FUNCTION void gather_nearby(Warp warp, const Fluids* fluids, const GasMoment* moment, Search* search,
                            LOCAL Nearby* nearby) {
#ifdef __OPENCL_VERSION__  // whose compilers are slow over each copy of a barrier
  gather_in(warp, fluids, moment, search, nearby, fluids->plan.period > 0);
#else
  if (fluids->plan.period > 0) return gather_in(warp, fluids, moment, search, nearby, true);
  gather_in(warp, fluids, moment, search, nearby, false);
#endif
}

END_SHARED
