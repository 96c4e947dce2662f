// Finds the next substep of the gas, and the fluids that are due in it.
#pragma once

#include "sim/modules/sph/runs.inl"

BEGIN_SHARED

// To the next tick at which a step ends, unless that lies beyond the plan.
KERNEL(advance_gas_clock, GasPlan plan, GLOBAL GasClock* clock) {
  TAKE_ITEM(only);
  GasClock next = clock[only];
  const uint now = plan.is_stepping ? (greatest(next.now, plan.from) | (ticks_at(next.deepest) - 1)) + 1 : 0;
  next.tasks[0] = next.tasks[1] = next.tickets[0] = next.tickets[1] = 0;
  next.coarsest = kDeepestRung + 1;
  if (now <= plan.until) {
    next.now = now;
    // All that sleep through this tick have coarser rungs.
    next.deepest = next.coarsest = kDeepestRung - lowest_bit(now | kTicks);
    ++next.substeps;
  }
  clock[only] = next;
}

// Where it is now. In a periodic box, one image of a neighbour must do for all the sinks of a task.
FUNCTION Runs runs_of_cluster(const Fluids* fluids, uint cluster, ClusterRuns fitted, const GasMoment* moment) {
  const Box box = box_in(fluids->boxes + cluster / kFan, cluster % kFan);
  const float elapsed = elapsed_since(fluids, fluids->tree.fitted, moment);
  const float grown = elapsed * box.half_sides.w;
  const Quad centre = quad(box.centre.x + elapsed * box.velocity.x, box.centre.y + elapsed * box.velocity.y,
                           box.centre.z + elapsed * box.velocity.z, box.centre.w);
  Runs runs = {span_about(centre, box.half_sides.x + grown, box.half_sides.y + grown, box.half_sides.z + grown),
               (float)(fitted.bits >> 16) / 16, fitted.bits & 255, fitted.bits >> 8 & 255};
  runs.places.low.w = fitted.spacing;
  if (greatest_difference(runs.places.low, runs.places.high) > fluids->plan.longest) runs.starts = (1U << kCluster) - 1;
  return runs;
}

// In any order, as each task's sums are its own.
KERNEL(list_gas_tasks, FLUID_PARAMETERS, GLOBAL const ClusterRuns* clusters) {
  TAKE_ITEM(own);
  const uint coarsest = clock->coarsest;
  if (groups[own].deepest < coarsest) return;
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, clock->now);
  GroupSteps group = {0, 0, 0};
  UNROLL
  for (uint k = 0; k < kGroup; ++k) {
    const uint step = steps[(ulong)kGroup * own + k];
    const uint rung = greatest(taken_rung(step), asked_rung(step));
    group.deepest = greatest(group.deepest, rung >= coarsest ? 0 : rung);
    group.due |= (uint)((rung >= coarsest) & (step != kNoStep)) << k;
  }
  Runs quarters[kGroup / kCluster];
  UNROLL
  for (uint k = 0; k < kGroup / kCluster; ++k) {
    const uint cluster = kGroup / kCluster * own + k;
    const Runs runs = runs_of_cluster(&fluids, cluster, clusters[cluster], &moment);
    quarters[k] = group.due >> kCluster * k & ((1U << kCluster) - 1) ? runs : no_runs();
  }
  const Runs whole = joined_runs(joined_runs(quarters[0], quarters[1], kGroup / 2, plan.longest),
                                 joined_runs(quarters[2], quarters[3], kGroup / 2, plan.longest), kGroup, plan.longest);
  group.starts = whole.starts;
  groups[own] = group;

  uint firsts = 0;
  for (uint rest = group.starts; rest != 0; rest &= rest - 1)
    firsts |= (uint)(sinks_in(group, lowest_bit(rest)) != 0) << lowest_bit(rest);
  for (uint list = 0; list < 2; ++list) {
    uint rest = firsts & (list == 0 ? ~whole.crowded : whole.crowded);
    for (uint place = rest != 0 ? add_atomically(clock->tasks + list, count_ones(rest)) : 0; rest != 0;
         rest &= rest - 1, ++place)
      tasks[list == 0 ? place : tree.count - 1 - place] = kGroup * own + lowest_bit(rest);
  }
}

END_SHARED
