// How the subgroups of a kernel come by the tasks of a substep. Teams first take the crowded ones, in a fixed order,
// and then each subgroup draws tickets. No result depends on who gets which.
#pragma once

#include "sim/modules/sph/fluids.inl"

BEGIN_SHARED

CONSTANT(kFewTasks, 20);  // of which each sink gets a team

// A task, or a part of one.
STRUCT(Job) {
  uint task;
  uint chosen;   // a bit for each sink, from the task's first fluid
  uint members;  // of its team
  uint member;
  uint place;  // of the team's next task
  uint turn;   // how often it has been tried
  bool has_drawn;
  bool is_last;
};

FUNCTION Job before_jobs(const Fluids* fluids, uint subgroup) {
  const Job job = {0, 0, 1, 0, subgroup >> lowest_bit(fluids->plan.team), 0, false, false};
  return job;
}

// Each task is worth 2 to this power of tickets. A GPU with few tasks is idle, and ends smaller ones sooner.
FUNCTION uint ticket_shift(const Fluids* fluids) {
  uint shift = 0;
  while (1U << shift < kMostSinks && fluids->clock->tasks[0] <= fluids->plan.idle_tickets >> (shift + 1)) ++shift;
  return shift;
}

// One of 2 to the power of `shift` parts, without those that have just become stars.
FUNCTION uint part_of_task(Warp warp, const Fluids* fluids, uint task, uint part, uint shift) {
  const uint sinks = sinks_in(fluids->groups[task / kGroup], task);
  const uint size = (count_ones(sinks) + (1U << shift) - 1) >> shift;
  uint chosen = 0;
  for (uint k = subgroup_lane(); k < kMostSinks; k += kSubgroup) {
    const bool is_gas = fluids->steps[least(task + k, fluids->tree.count - 1)] != kNoStep;
    chosen |= (uint)(is_gas & (count_ones(sinks & ((1U << k) - 1)) - part * size < size)) << k;
  }
  return subgroup_or(warp, chosen & sinks);
}

// Keeps a job that still has sinks. The next may have none, and the last has none.
FUNCTION void renew_job(Warp warp, const Fluids* fluids, GLOBAL uint* tickets, uint subgroup, uint subgroups,
                        Job* job) {
  ++job->turn;
  if (MAY_SKIP_BARRIERS && job->chosen != 0) return;
  const uint usual = fluids->clock->tasks[0];
  const uint crowded = fluids->clock->tasks[1];
  const bool are_few = fluids->plan.team > 1 && usual <= kFewTasks;
  const bool is_shared = job->place < crowded + (are_few ? kMostSinks * usual : 0);
  const uint shift = job->place < crowded ? 0 : ticket_shift(fluids);
  const bool draws = !is_shared && !are_few && job->has_drawn && job->chosen == 0 && subgroup_lane() == 0;
  const uint drawn = subgroup_or(warp, draws ? subgroups + add_atomically(tickets, 1) : 0);
  const uint ticket = is_shared ? job->place - crowded : job->has_drawn ? drawn : subgroups - 1 - subgroup;
  const bool is_last = !is_shared && (are_few || ticket >= usual << shift);
  const uint task = is_last ? 0 : task_at(fluids, job->place < crowded ? job->place : crowded + (ticket >> shift));
  const uint chosen = part_of_task(warp, fluids, task, ticket & ((1U << shift) - 1), shift);
  const uint members = is_shared ? fluids->plan.team : 1;
  const uint place = job->place + (is_shared ? subgroups >> lowest_bit(fluids->plan.team) : 0);
  const bool is_in_slice = task - fluids->plan.slice_first < fluids->plan.slice_size;
  const Job next = {
      task, is_last || !is_in_slice ? 0 : chosen, members, subgroup & (members - 1), place, 0, !is_shared, is_last};
  if (job->chosen == 0) *job = next;
}

END_SHARED
