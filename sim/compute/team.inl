// A team is some subgroups in a row that share one long job. They wait for each other within a kernel, which only CUDA
// allows, so elsewhere a team has one member. No subgroup may wait for one beyond its team.
#pragma once

#include "sim/compute/subgroup.inl"

BEGIN_SHARED

CONSTANT(kTeamValues, 6);

// One for each subgroup, which starts as zeros.
STRUCT(Mailbox) {
  uint meetings;
  float values[2][kTeamValues];  // a member may be one meeting ahead of the others
};

#ifdef __CUDACC__

// All lanes bring the subgroup's values. Each then holds those of one member in turn, or zeros.
FUNCTION void meet_team(Mailbox* mailboxes, uint members, float* values) {
  volatile Mailbox* own = mailboxes + group_index();
  const uint meeting = own->meetings + 1;
  __syncwarp();
  if (lane_index() == 0) {
    UNROLL
    for (int k = 0; k < kTeamValues; ++k) own->values[meeting % 2][k] = values[k];
    __threadfence();
    own->meetings = meeting;
  }
  __syncwarp();
  const volatile Mailbox* other = mailboxes + (group_index() & ~(members - 1)) + (lane_index() & (members - 1));
  while (__any_sync(~0U, static_cast<int>(other->meetings - meeting) < 0)) {
#if __CUDA_ARCH__ >= 700
    __nanosleep(200);
#endif
  }
  __threadfence();
  UNROLL
  for (int k = 0; k < kTeamValues; ++k) values[k] = lane_index() < members ? other->values[meeting % 2][k] : 0;
}

#endif

END_SHARED
