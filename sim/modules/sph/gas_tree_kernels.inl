// Fits the boxes of the gas's tree to the paths, which must all begin now.
#pragma once

#include "sim/modules/sph/runs.inl"

BEGIN_SHARED

FUNCTION Quad middle_of(Span3 span) {
  return quad((span.low.x + span.high.x) / 2, (span.low.y + span.high.y) / 2, (span.low.z + span.high.z) / 2,
              span.high.w);
}

// With room for the rounding of places and speeds that are large beside the box.
FUNCTION Box box_of(Span3 places, Span3 speeds) {
  const Quad zero = quad(0, 0, 0, 0);
  const Box empty = {zero, zero, zero};
  const Quad centre = middle_of(places);
  const Quad velocity = middle_of(speeds);
  const float slack = 3e-7F * larger(greatest_difference(places.low, zero), greatest_difference(places.high, zero));
  const Box box = {
      centre,
      quad(places.high.x - centre.x + slack, places.high.y - centre.y + slack, places.high.z - centre.z + slack,
           greatest_difference(speeds.high, velocity) + 3e-7F * greatest_difference(velocity, zero)),
      velocity};
  return centre.w > 0 ? box : empty;
}

// Items go on to the end of the last cell.
KERNEL(fit_clusters, FLUID_PARAMETERS, GLOBAL ClusterRuns* clusters) {
  TAKE_ITEM(cluster);
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, greatest(clock->now, plan.from));
  if (kCluster * cluster >= tree.count) {
    store_box(boxes, cluster, box_of(no_span(), no_span()), cluster);
    return;
  }
  Runs runs[2 * kCluster];
  Span3 speeds = no_span();
  UNROLL
  for (uint k = 0; k < kCluster; ++k) {
    const Fluid fluid = fluid_in(&fluids, cluster, k);
    const uint step = steps[kCluster * cluster + k];
    const float horizon = horizon_of(&fluids, step, &moment);
    Quad place = predict_place(&fluid, 0, quad(0, 0, 0, 0));
    place.w = greatest_support(&fluid, horizon);
    const Span3 own = joined(span_about(fluid.speed, 0, 0, 0), span_about(predict_speed(&fluid, horizon, 1), 0, 0, 0));
    const float omega = spline_norm() * quick_inverse(fluid.low.w * fluid.bend.w);
    runs[kCluster + k] = step != kNoStep ? lone_run(place, omega) : no_runs();
    speeds = joined(speeds, step != kNoStep ? own : no_span());
  }
  UNROLL
  for (uint k = kCluster - 1; k > 0; --k)
    runs[k] = joined_runs(runs[2 * k], runs[2 * k + 1], k > 3 ? 2 : k > 1 ? 4 : 8, plan.longest / 2);
  store_box(boxes, cluster, box_of(runs[1].places, speeds), cluster);
  const ClusterRuns own = {(uint)(16 * runs[1].cost) << 16 | runs[1].crowded << 8 | runs[1].starts,
                           runs[1].places.low.w};
  clusters[cluster] = own;
  if (cluster % (kGroup / kCluster) == 0) groups[cluster / (kGroup / kCluster)].deepest = kDeepestRung;
}

FUNCTION Span3 span_of_lanes(Warp warp, Span3 own) {
  const Span3 span = {quad(-subgroup_max(warp, -own.low.x, kSubgroup), -subgroup_max(warp, -own.low.y, kSubgroup),
                           -subgroup_max(warp, -own.low.z, kSubgroup), 0),
                      quad(subgroup_max(warp, own.high.x, kSubgroup), subgroup_max(warp, own.high.y, kSubgroup),
                           subgroup_max(warp, own.high.z, kSubgroup), subgroup_max(warp, own.high.w, kSubgroup))};
  return span;
}

// For a tree level, after the one below, which has so many `families`.
SUBGROUP_KERNEL(fit_gas_cells, GLOBAL Family* boxes, uint first, uint first_family, uint families) {
  FORM_WARP(warp, 1);
  const uint cell = SUBGROUP_INDEX;
  Span3 places = no_span();
  Span3 speeds = no_span();
  for (uint child = subgroup_lane(); child < kFan && cell < families; child += kSubgroup) {
    const Box box = box_in(boxes + first_family + cell, child);
    if (box.centre.w == 0) continue;
    const Quad velocity = quad(box.velocity.x, box.velocity.y, box.velocity.z, 0);
    places = joined(places, span_about(box.centre, box.half_sides.x, box.half_sides.y, box.half_sides.z));
    speeds = joined(speeds, span_about(velocity, box.half_sides.w, box.half_sides.w, box.half_sides.w));
  }
  places = span_of_lanes(warp, places);
  speeds = span_of_lanes(warp, speeds);
  if (subgroup_lane() == 0) store_box(boxes, first + cell, box_of(places, speeds), first_family + cell);
}

END_SHARED
