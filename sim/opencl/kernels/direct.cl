// Direct summation. An item holds TARGETS bodies, and its group shares a tile of sources. The sources are split into
// bands, each with sums of its own, so that few bodies still fill the device; the sums are added in a fixed order.

kernel void to_frame(uint padded, uint count, global const Body* bodies, Wide x, Wide y, Wide z, Wide per_length,
                     Wide per_mass, global Real4* points) {
  const uint i = get_global_id(0);
  if (i >= padded) return;
  const Body body = bodies[min(i, count - 1)];
  points[i] = (Real4)(narrow(wide_mul(wide_sub(body.position[0], x), per_length)),
                      narrow(wide_mul(wide_sub(body.position[1], y), per_length)),
                      narrow(wide_mul(wide_sub(body.position[2], z), per_length)),
                      i < count ? narrow(wide_mul(body.mass, per_mass)) : 0);
}

// Takes the tiles from `first_tile` to `end_tile` that fall to this group's band.
PHYSICS_FUNCTION void sum_tiles(bool pull, global const Real4* points, uint padded, uint first_tile, uint end_tile,
                                Real softening2, Real floor2, global Real4* sums, __local Real4* tile) {
  const uint lane = get_local_id(0);
  const uint first = get_group_id(0) * (TARGETS * GROUP) + lane;
  global Real4* own = sums + get_global_id(1) * padded + first;
  Real4 targets[TARGETS];
  Real4 totals[TARGETS];
  PHYSICS_UNROLL
  for (int t = 0; t < TARGETS; ++t) {
    targets[t] = points[first + t * GROUP];
    totals[t] = first_tile == 0 ? (Real4)0 : own[t * GROUP];
  }
  for (uint index = first_tile + get_global_id(1); index < end_tile; index += get_global_size(1)) {
    barrier(CLK_LOCAL_MEM_FENCE);
    tile[lane] = points[index * GROUP + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    Real parts[TARGETS][3] = {{0}};  // of one tile, before rounding errors would build up
#pragma unroll UNROLLED
    for (uint j = 0; j < GROUP; ++j) {
      const Real4 source = tile[j];
      PHYSICS_UNROLL
      for (int t = 0; t < TARGETS; ++t) {
        const Real4 d = source - targets[t];
        if (pull) {
          add_pull(parts[t], d.x, d.y, d.z, source.w, softening2);
        } else {
          parts[t][0] +=
              well_depth(d.x, d.y, d.z, index * GROUP + j == first + t * GROUP ? 0 : source.w, softening2, floor2);
        }
      }
    }
    PHYSICS_UNROLL
    for (int t = 0; t < TARGETS; ++t) totals[t] += (Real4)(parts[t][0], parts[t][1], parts[t][2], 0);
  }
  PHYSICS_UNROLL
  for (int t = 0; t < TARGETS; ++t) own[t * GROUP] = totals[t];
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sum_pulls(global const Real4* points, uint padded,
                                                                         uint first_tile, uint end_tile,
                                                                         Real softening2, Real floor2,
                                                                         global Real4* sums) {
  __local Real4 tile[GROUP];
  sum_tiles(true, points, padded, first_tile, end_tile, softening2, floor2, sums, tile);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sum_depths(global const Real4* points, uint padded,
                                                                          uint first_tile, uint end_tile,
                                                                          Real softening2, Real floor2,
                                                                          global Real4* sums) {
  __local Real4 tile[GROUP];
  sum_tiles(false, points, padded, first_tile, end_tile, softening2, floor2, sums, tile);
}

kernel void add_bands(uint count, uint padded, uint bands, global const Real4* sums, int pull, Wide unit,
                      global Wide* field) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  Real4 total = 0;
  for (uint band = 0; band < bands; ++band) total += sums[(size_t)band * padded + i];
  const Real components[3] = {total.x, total.y, total.z};
  store_result(field, i, pull, unit, components);
}
