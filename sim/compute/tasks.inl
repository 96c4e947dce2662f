// Hands tasks to the warps of a launch.
//
// Under CUDA each multiprocessor may have a queue with runs of neighbouring tasks, so that its warps find each other's
// data in its cache. Which warp gets a task varies from run to run, and no result may depend on it.
#pragma once

#include "sim/compute/warp.inl"

BEGIN_SHARED

// `tickets` has a zero for each queue. If it is null, each warp has the task of its own number.
#define TASK_PARAMETERS uint tasks, GLOBAL uint *tickets, uint queues

#ifdef __CUDACC__

FUNCTION uint task_of(uint ticket, uint queue, uint queues) {
  constexpr uint kRun = 64;
  return (ticket / kRun * queues + queue) * kRun + ticket % kRun;
}

// A warp whose queue is empty helps with the next that is not. Returns `tasks` once all are taken.
FUNCTION uint take_task(TASK_PARAMETERS) {
  if (tickets == nullptr) return group_index();
  uint multiprocessor;
  asm("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  multiprocessor = agreed(multiprocessor);
  for (uint passed = 0; passed < queues;) {
    const uint queue = (multiprocessor + passed) % queues;
    const uint task = task_of(agreed(lane_index() == 0 ? atomicAdd(tickets + queue, 1) : 0), queue, queues);
    if (task < tasks) return task;
    const uint other = (queue + 1 + lane_index()) % queues;
    const uint open = warp_vote({}, task_of(__ldcg(tickets + other), other, queues) < tasks);
    passed += open == 0 ? kWarp : __ffs(static_cast<int>(open));
  }
  return tasks;
}

#define TAKE_TASK agreed(take_task(tasks, tickets, queues))

#else

#define TAKE_TASK ((void)tasks, (void)tickets, (void)queues, group_index())

#endif

END_SHARED
