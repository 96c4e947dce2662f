// The state of a search for neighbours, and what makes a cell or a fluid near.
#pragma once

#include "sim/modules/sph/jobs.inl"
#include "sim/modules/sph/paths.inl"

BEGIN_SHARED

CONSTANT(kSeats, kSubgroup > 1 ? 1 : kCluster);           // the sinks of a lane
CONSTANT(kStaged, kSubgroup > 1 ? kSubgroup : kCluster);  // fluids that are tested at once
CONSTANT(kHeld, 128);
CONSTANT(kListed, 224);
CONSTANT(kManyClusters, kSubgroup > 1 ? 200 : 96);
CONSTANT(kPicked, 24);  // in a word

#define FOR_SEATS(k) FOR_VECTOR(k, kSeats)

// A subgroup's common memory.
STRUCT(Nearby) {
  Quad sinks[kMostSinks];  // as in the search, once for each lane or seat
  Quad load[3 * kHeld];    // rows of places, speeds and heats; without heats, the others are longer
  uint tags[kHeld];        // its step, but with its place among the listed clusters' fluids for the tick
  uint clusters[kListed];
  uint families[kMostGasLevels * kFan];  // that are still to be tested
  uint picks[3 * kHeld / 2 / kPicked + 1][kSubgroup];
};

STRUCT(Search) {
  Quad anchor;
  Quad centre;  // of the sinks' box; w is their greatest support
  Quad half_sides;
  float sinks[4][kSeats];  // from the anchor, and the support. A seat without a sink of its own repeats one.
  uint numbers[kSeats];    // of their fluids
  bool is_mutual;          // a fluid is also found where its own support gets to a sink
  uint chosen;             // a bit for each sink
  uint share;              // the lanes that each has
  uint members;            // of the team, each of which takes some of the families of clusters
  uint member;
  uint stacked;  // families
  uint listed;   // clusters
  uint taken;    // of those
  uint ever_listed;
  uint held;
};

// For a place, w is the mass, or in a mutual search the square of the support, negated. For a speed it is the fluid's
// number, or there its viscosity. A heat is the speed of sound, one over the support, the weight, and the mass.
enum { kSpeeds = 1, kHeats };
FUNCTION uint index_in_load(const Search* search, uint row, uint held) {
  return row * (search->is_mutual ? kHeld : 3 * kHeld / 2) + held;
}

// A whole number of the lanes' batches.
FUNCTION uint most_held(const Search* search) {
  return search->is_mutual || search->share > 16 ? kHeld : 3 * kHeld / 2;
}

FUNCTION bool is_done(const Search* search) { return search->stacked == 0 && search->taken >= search->listed; }

FUNCTION bool can_list(const Search* search) {
  return search->taken == 0 && search->stacked > 0 && search->listed + 2 * kFan <= kListed;
}
FUNCTION bool can_stage(const Search* search) {
  return search->taken < search->listed && search->held + kStaged <= most_held(search);
}

FUNCTION uint sink_at(uint chosen, uint share, int seat) {
  if (kSubgroup == 1) return chosen >> seat & 1 ? (uint)seat : lowest_bit(chosen);
  uint rank = least(subgroup_lane() >> lowest_bit(share), count_ones(chosen) - 1);
  uint sink = 0;
  UNROLL
  for (uint width = kMostSinks / 2; width > 0; width /= 2) {
    const uint below = count_ones(chosen >> sink & ((1U << width) - 1));
    sink += rank >= below ? width : 0;
    rank -= rank >= below ? below : 0;
  }
  return sink;
}

// Whether it speaks for its sink.
FUNCTION bool leads(const Search* search, int seat) {
  if (kSubgroup == 1) return search->chosen >> seat & 1;
  return (subgroup_lane() & (search->share - 1)) == 0 && subgroup_lane() < search->share * count_ones(search->chosen);
}

FUNCTION void join_lanes(Warp warp, uint lanes, float* values, int sums) {
  UNROLL
  for (int k = 0; k < kTeamValues; ++k)
    values[k] = k < sums ? subgroup_sum(warp, values[k], lanes) : subgroup_max(warp, values[k], lanes);
}

// Over all who have a share in a sink. The first few values are summed, and of the rest it takes the greatest.
FUNCTION void join_shares(Warp warp, const Search* search, MAYBE_UNUSED GLOBAL Mailbox* mailboxes, float* values,
                          int sums) {
  join_lanes(warp, search->share, values, sums);
#ifdef __CUDACC__
  if (search->members == 1) return;
  meet_team(mailboxes, search->members, values);
  join_lanes(warp, kSubgroup, values, sums);
#endif
}

FUNCTION float greatest_of_seats(Warp warp, const float* values, float sign) {
  float most = sign * values[0];
  for (int k = 1; k < kSeats; ++k) most = larger(most, sign * values[k]);
  return subgroup_max(warp, most, kSubgroup);
}

// `supports` are those of the whole run, or null to predict them.
FUNCTION Search search_round(Warp warp, const Fluids* fluids, const GasMoment* moment, const Job* job,
                             LOCAL const float* supports, bool is_mutual, LOCAL Nearby* nearby) {
  const uint task = job->task;
  const uint chosen = greatest(job->chosen, 1);
  const Quad zero = quad(0, 0, 0, 0);
  const uint share = kSubgroup == 1 ? 1 : kSubgroup >> highest_bit(2 * count_ones(chosen) - 1);
  Search search = {load_fluid(fluids, task + lowest_bit(chosen)).high,
                   zero,
                   zero,
                   {{0}},
                   {0},
                   is_mutual,
                   job->chosen,
                   share,
                   job->members,
                   job->member,
                   least(job->chosen, 1),
                   0,
                   0,
                   0,
                   0};
  sync_subgroup();
  nearby->families[subgroup_lane()] = fluids->tree.root;
  FOR_SEATS(k) {
    const uint sink = sink_at(chosen, share, k);
    const Fluid fluid = load_fluid(fluids, task + sink);
    const float elapsed = elapsed_since(fluids, fluid.high.w, moment);
    const Quad place = predict_place(&fluid, elapsed, search.anchor);
    search.numbers[k] = task + sink;
    search.sinks[0][k] = place.x, search.sinks[1][k] = place.y, search.sinks[2][k] = place.z;
    search.sinks[3][k] = supports ? supports[sink] : predict_smoothing(fluid.heat, elapsed);
    nearby->sinks[subgroup_lane() + k] = quad(place.x, place.y, place.z, search.sinks[3][k]);
  }
  float low[3];
  float high[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = -greatest_of_seats(warp, search.sinks[axis], -1);
    high[axis] = greatest_of_seats(warp, search.sinks[axis], 1);
  }
  search.centre = quad((low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2,
                       greatest_of_seats(warp, search.sinks[3], 1));
  search.half_sides = quad((high[0] - low[0]) / 2, (high[1] - low[1]) / 2, (high[2] - low[2]) / 2, 0);
  // A GPU's maximum drops a NaN, so all fluids would count as near sinks that a wild step has thrown out of range.
  if (!(fabs(search.centre.x + search.centre.y + search.centre.z) < 1e38F)) search.stacked = 0;
  return search;
}

FUNCTION float nearest_image(float offset, float to, const GasPlan* plan) {
  return offset - plan->period * rint((offset - to) * plan->per_period);
}

FUNCTION Quad nearest_to_sinks(Quad point, const Search* search, const GasPlan* plan) {
  return quad(nearest_image(point.x, search->centre.x, plan), nearest_image(point.y, search->centre.y, plan),
              nearest_image(point.z, search->centre.z, plan), point.w);
}

// Of two boxes, by their centres and the sums of their half sides.
FUNCTION bool is_within(Quad a, Quad b, float x, float y, float z, float support) {
  const float gap[3] = {larger(fabs(a.x - b.x) - x, 0), larger(fabs(a.y - b.y) - y, 0), larger(fabs(a.z - b.z) - z, 0)};
  return gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] <= 1.001F * support * support;
}

// Beside dense gas, the box of thin sinks can hold far more than their kernels do. A long search so tests each sink.
FUNCTION bool is_long(const Search* search) { return search->ever_listed + search->listed > kManyClusters; }

FUNCTION bool is_cell_near(const Fluids* fluids, const Search* search, LOCAL const Nearby* nearby, Box cell,
                           float elapsed, bool is_periodic, bool tests_sinks) {
  const Quad centre = cell.centre;
  const Quad sides = cell.half_sides;
  Quad place = quad((centre.x - search->anchor.x) + elapsed * cell.velocity.x,
                    (centre.y - search->anchor.y) + elapsed * cell.velocity.y,
                    (centre.z - search->anchor.z) + elapsed * cell.velocity.z, 0);
  if (is_periodic) place = nearest_to_sinks(place, search, &fluids->plan);
  const float x = sides.x + elapsed * sides.w;
  const float y = sides.y + elapsed * sides.w;
  const float z = sides.z + elapsed * sides.w;
  const Quad box = search->half_sides;
  const float support = search->is_mutual ? larger(centre.w, search->centre.w) : search->centre.w;
  const bool near = (centre.w > 0) & is_within(place, search->centre, x + box.x, y + box.y, z + box.z, support);
  if (!tests_sinks) return near;
  // Another image of so wide a cell may be the nearest to a sink.
  bool reaches = is_periodic & (larger(larger(x, y), z) + support > 0.2F * fluids->plan.period);
  UNROLL_IN_VECTOR
  for (uint k = 0; k<kMostSinks; k += kSubgroup> 1 ? search->share : 1)
    reaches |=
        is_within(place, nearby->sinks[k], x, y, z, larger(search->is_mutual ? centre.w : 0, nearby->sinks[k].w));
  return near & reaches;
}

// Its place and support, which is negative if it is not near.
FUNCTION Quad place_if_near(const Fluids* fluids, const Fluid* fluid, const GasMoment* moment, const Search* search,
                            bool is_periodic) {
  const float elapsed = elapsed_since(fluids, fluid->high.w, moment);
  Quad place = predict_place(fluid, elapsed, search->anchor);
  if (is_periodic) place = nearest_to_sinks(place, search, &fluids->plan);
  const float own = search->is_mutual ? predict_smoothing(fluid->heat, elapsed) : 0;
  const float support = search->is_mutual ? larger(own, search->centre.w) : search->centre.w;
  const Quad box = search->half_sides;
  const bool near = (place.w > 0) & is_within(place, search->centre, box.x, box.y, box.z, support);
  return quad(place.x, place.y, place.z, near ? own : -1);
}

FUNCTION Quad heat_as_held(const Fluid* fluid, float support, float elapsed) {
  const float per_support = quick_inverse(support);
  return quad(quick_root(larger(fluid->heat.z + elapsed * fluid->heat.w, 0)), per_support, fluid->bend.w * per_support,
              fluid->low.w);
}

FUNCTION uint tag_of(uint step, uint entry, uint seat) {
  return (step & ~(2U * kTicks - 1)) | (kCluster * entry + seat);
}
FUNCTION uint fluid_of_tag(LOCAL const Nearby* nearby, uint tag) {
  return kCluster * nearby->clusters[first_tick(tag) / kCluster] + tag % kCluster;
}

// `mark` is its number, or in a mutual search its tag.
FUNCTION void hold(const Fluids* fluids, const Fluid* fluid, uint mark, Quad place, const GasMoment* moment,
                   const Search* search, LOCAL Nearby* nearby, uint at) {
  const float elapsed = elapsed_since(fluids, fluid->high.w, moment);
  const Quad speed = predict_speed(fluid, elapsed, moment->scales.flow);
  nearby->load[at] = quad(place.x, place.y, place.z, search->is_mutual ? -place.w * place.w : fluid->low.w);
  nearby->load[index_in_load(search, kSpeeds, at)] =
      quad(speed.x, speed.y, speed.z, search->is_mutual ? speed.w : float_of_bits(mark));
  if (!search->is_mutual) return;
  nearby->load[index_in_load(search, kHeats, at)] = heat_as_held(fluid, place.w, elapsed);
  nearby->tags[at] = mark;
}

// Negative if the sink and the held fluid touch.
FUNCTION float gap_to(const Search* search, int seat, Quad place) {
  const float own = -search->sinks[3][seat] * search->sinks[3][seat];
  const float offset[3] = {place.x - search->sinks[0][seat], place.y - search->sinks[1][seat],
                           place.z - search->sinks[2][seat]};
  return mul_add(
      offset[0], offset[0],
      mul_add(offset[1], offset[1], mul_add(offset[2], offset[2], search->is_mutual ? smaller(own, place.w) : own)));
}

FUNCTION bool holds_clusters(const Fluids* fluids, uint family) {
  return family * (kFan * kCluster) < fluids->tree.count;
}

END_SHARED
