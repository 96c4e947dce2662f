// A search on the CPU. The sinks fill a vector, which meets the whole load.
#pragma once

#include "sim/modules/sph/search.inl"

#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC__)
BEGIN_SHARED

FUNCTION uint near_children(const Fluids* fluids, const Search* search, const Nearby* nearby, Family* family,
                            float elapsed, bool is_periodic, bool tests_sinks) {
  uint near = 0;
  FOR_VECTOR(k, kFan) {
    near |= (uint)is_cell_near(fluids, search, nearby, box_in(family, k), elapsed, is_periodic, tests_sinks) << k;
  }
  return near;
}

FUNCTION void test_family(Warp /*warp*/, const Fluids* fluids, float elapsed, Search* search, Nearby* nearby,
                          bool is_periodic) {
  const uint number = nearby->families[--search->stacked];
  Family* family = fluids->boxes + number;
  uint near = is_long(search) ? near_children(fluids, search, nearby, family, elapsed, is_periodic, true)
                              : near_children(fluids, search, nearby, family, elapsed, is_periodic, false);
  const uint first = bits_of_float(box_in(family, 0).velocity.w);
  if (holds_clusters(fluids, number)) {
    for (; near != 0; near &= near - 1) nearby->clusters[search->listed++] = first + lowest_bit(near);
  }
  for (; near != 0; near &= near - 1) nearby->families[search->stacked++] = first + lowest_bit(near);
}

FUNCTION void stage_fluids(Warp /*warp*/, const Fluids* fluids, const GasMoment* moment, Search* search, Nearby* nearby,
                           bool is_periodic) {
  const uint cluster = nearby->clusters[search->taken];
  float places[4][kCluster];
  FOR_SEATS(k) {
    const Fluid fluid = fluid_in(fluids, cluster, k);
    const Quad place = place_if_near(fluids, &fluid, moment, search, is_periodic);
    places[0][k] = place.x, places[1][k] = place.y, places[2][k] = place.z, places[3][k] = place.w;
  }
  uint near = 0;
  FOR_SEATS(k) {
    const Quad place = quad(places[0][k], places[1][k], places[2][k], -places[3][k] * places[3][k]);
    float gap = 1;
    UNROLL
    for (int seat = 0; seat < kSeats; ++seat) gap = smaller(gap, gap_to(search, seat, place));
    near |= (uint)((gap < 0) & (places[3][k] >= 0)) << k;
  }
  for (; near != 0; near &= near - 1) {
    const uint k = lowest_bit(near);
    const uint member = kCluster * cluster + k;
    const Fluid fluid = fluid_in(fluids, cluster, k);
    hold(fluids, &fluid, search->is_mutual ? tag_of(fluids->steps[member], search->taken, k) : member,
         quad(places[0][k], places[1][k], places[2][k], places[3][k]), moment, search, nearby, search->held++);
  }
}

FUNCTION void pad_load(const Search* /*search*/, Nearby* /*nearby*/) {}

STRUCT(Picks) { uint held; };

FUNCTION Picks pick_neighbours(const Search* /*search*/, Nearby* /*nearby*/) { return {~0U}; }
FUNCTION bool take_neighbour(const Search* search, const Nearby* /*nearby*/, Picks* picks) {
  return ++picks->held < search->held;
}

END_SHARED
#endif
