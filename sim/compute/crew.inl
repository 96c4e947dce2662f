// A crew is a team where there are teams, and one lane on the CPU, so that a kernel for teams needs no second version.
#pragma once

#include "sim/compute/team.inl"

BEGIN_SHARED

#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)

CONSTANT(kCrew, kTeam);
#define CREW_INDEX group_index()
#define crew_lane lane_index
#define sync_crew sync_team
#define crew_vote team_vote
#define crew_add add_atomically  // in its common memory
#define crew_or team_or
#define crew_running_sum running_sum
#define crew_sum team_sum
#define crew_max team_max

#else

CONSTANT(kCrew, 1);
#define CREW_INDEX item
FUNCTION uint crew_lane() { return 0; }
FUNCTION void sync_crew() {}
FUNCTION uint crew_vote(Team /*team*/, bool holds) { return holds ? 1 : 0; }
FUNCTION void crew_add(uint* sum, uint amount) { *sum += amount; }
FUNCTION uint crew_or(Team /*team*/, uint bits) { return bits; }
FUNCTION uint crew_running_sum(Team /*team*/, uint value) { return value; }
FUNCTION float crew_sum(Team /*team*/, float value, uint /*lanes*/) { return value; }
FUNCTION float crew_max(Team /*team*/, float value, uint /*lanes*/) { return value; }

#endif

END_SHARED
