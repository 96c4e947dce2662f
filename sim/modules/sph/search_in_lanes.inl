// A search on a GPU. Each lane has a sink, or a share in one, and first picks its own neighbours out of a load.
#pragma once

#include "sim/modules/sph/search.inl"

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
BEGIN_SHARED

FUNCTION void test_loaded_family(Warp warp, const Fluids* fluids, float elapsed, Search* search, LOCAL Nearby* nearby,
                                 bool is_periodic, Box cell, bool is_last, bool acts) {
  const uint below = bits_of_float(cell.velocity.w);
  const bool is_own = is_last || !holds_clusters(fluids, below) || (below & (search->members - 1)) == search->member;
  const bool is_near =
      acts & is_own & is_cell_near(fluids, search, nearby, cell, elapsed, is_periodic, is_long(search));
  const uint near = subgroup_vote(warp, is_near);
  LOCAL uint* end = is_last ? nearby->clusters + search->listed : nearby->families + search->stacked;
  if (is_near) end[lanes_below(near)] = below;
  search->listed += is_last ? count_ones(near) : 0;
  search->stacked += is_last ? 0 : count_ones(near);
}

// Or two families of clusters, whose loads then overlap.
FUNCTION void test_family(Warp warp, const Fluids* fluids, float elapsed, Search* search, LOCAL Nearby* nearby,
                          bool is_periodic) {
  const bool acts = MAY_SKIP_BARRIERS || can_list(search);
  const uint family = acts ? nearby->families[--search->stacked] : 0;
  const uint next = nearby->families[greatest(search->stacked, 1) - 1];
  sync_subgroup();
  const Box cell = box_in(fluids->boxes + family, subgroup_lane());
  if (MAY_SKIP_BARRIERS && search->stacked > 0 && holds_clusters(fluids, next)) {
    const Box other = box_in(fluids->boxes + next, subgroup_lane());
    --search->stacked;
    test_loaded_family(warp, fluids, elapsed, search, nearby, is_periodic, cell, true, true);
    test_loaded_family(warp, fluids, elapsed, search, nearby, is_periodic, other, true, true);
    return;
  }
  test_loaded_family(warp, fluids, elapsed, search, nearby, is_periodic, cell, holds_clusters(fluids, family), acts);
}

// The lanes take clusters from all over the list, so that each load has about as many neighbours for every sink.
FUNCTION void stage_fluids(Warp warp, const Fluids* fluids, const GasMoment* moment, Search* search,
                           LOCAL Nearby* nearby, bool is_periodic) {
  const uint wanted = search->taken / 4 + subgroup_lane() / kCluster * ((search->listed + 3) / 4);
  const uint entry = least(wanted, search->listed - 1);
  const uint seat = subgroup_lane() % kCluster;
  const uint cluster = MAY_SKIP_BARRIERS || search->listed > 0 ? nearby->clusters[entry] : 0;
  const uint member = kCluster * cluster + seat;
  const Fluid fluid = fluid_in(fluids, cluster, seat);
  const uint mark = search->is_mutual ? tag_of(fluids->steps[member], entry, seat) : member;
  const Quad place = place_if_near(fluids, &fluid, moment, search, is_periodic);
  const bool is_held = (place.w >= 0) & (wanted < search->listed) & (search->taken < search->listed);
  const uint near = subgroup_vote(warp, is_held);
  if (is_held) hold(fluids, &fluid, mark, place, moment, search, nearby, search->held + lanes_below(near));
  search->held += count_ones(near);
}

// Lanes test the load in whole batches, so it ends with fluids that touch nothing.
FUNCTION void pad_load(const Search* search, LOCAL Nearby* nearby) {
  for (uint at = search->held + subgroup_lane(); at < most_held(search); at += kSubgroup)
    nearby->load[at] = quad(1e18F, 0, 0, 0);
}

// Lists the fluids of the lane's share that touch its sink. A word's top byte counts those tested so far, and a bit
// below it counts back from there.
FUNCTION void pick_in_batches(const Search* search, LOCAL Nearby* nearby, uint share, uint batch) {
  const uint count = (search->held + share - 1) >> lowest_bit(share);
  LOCAL const Quad* places = nearby->load + (subgroup_lane() & (share - 1));
  uint words = 0;
  for (uint tested = 0; tested < count;) {
    uint bits = 0;
    NO_UNROLL
    for (const uint end = least(tested + kPicked, count); tested < end; tested += batch) {
      UNROLL
      for (uint k = 0; k < batch; ++k)
        bits = bits << 1 | bits_of_float(gap_to(search, 0, places[(tested + k) * share])) >> 31;
    }
    nearby->picks[words][subgroup_lane()] = (tested - 1) << kPicked | bits;
    words += bits != 0 ? 1 : 0;
  }
  nearby->picks[words][subgroup_lane()] = 0;
}

STRUCT(Picks) {
  uint word;
  uint next;
  uint held;  // the last that was taken
};

FUNCTION Picks pick_neighbours(const Search* search, LOCAL Nearby* nearby) {
  if (search->share == 1) pick_in_batches(search, nearby, 1, 8);
  if (search->share > 1) pick_in_batches(search, nearby, search->share, 4);
  const Picks picks = {nearby->picks[0][subgroup_lane()], 1, 0};
  return picks;
}

FUNCTION bool take_neighbour(const Search* search, LOCAL const Nearby* nearby, Picks* picks) {
  if (picks->word == 0) return false;
  const uint bits = picks->word & ((1U << kPicked) - 1);
  const uint bit = highest_bit(bits);
  picks->held = ((picks->word >> kPicked) - bit) * search->share + (subgroup_lane() & (search->share - 1));
  picks->word ^= 1U << bit;
  if (bits == 1U << bit) picks->word = nearby->picks[picks->next++][subgroup_lane()];
  return true;
}

END_SHARED
#endif
