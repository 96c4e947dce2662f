// A team is a group of 32 lanes that work on one thing together. Under CUDA it is a warp. Under OpenCL it meets in
// local memory, at barriers, so the device's own width does not matter. All lanes must make each call.
#pragma once

#include "sim/compute/kernel.inl"

BEGIN_SHARED

CONSTANT(kTeam, 32);
CONSTANT(kChoices, 4);

// This many teams on a CUDA multiprocessor leave each lane 96 registers.
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ == 750 || __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870)
CONSTANT(kResidentTeams, 16);  // all the blocks that these hold
#else
CONSTANT(kResidentTeams, 20);
#endif

// An OpenCL driver for CPUs compiles what follows a barrier once for each way to reach it, which can take minutes.
#if defined(__OPENCL_VERSION__) && !defined(IS_GPU)
#define MAY_SKIP_BARRIERS false
#else
#define MAY_SKIP_BARRIERS true
#endif

// For each choice, the lanes that made it.
STRUCT(Votes) { uint lanes[kChoices]; };

#ifdef __CUDACC__

struct Team {};
#define FORM_TEAM(team, rows) const Team team = {}

FUNCTION void sync_team() { __syncwarp(); }
FUNCTION uint team_vote(Team, bool holds) { return __ballot_sync(~0U, holds); }
FUNCTION uint from_lane(Team, uint value, uint lane) { return __shfl_sync(~0U, value, static_cast<int>(lane)); }
// For a value on which all lanes agree. Once the compiler knows that, branches on it need no divergence handling.
FUNCTION uint agreed(uint value) { return __shfl_sync(~0U, value, 0); }
// Where no other lane adds. An atomic spares waiting for the old value.
FUNCTION void add_in_place(float* place, float value) { atomicAdd(place, value); }

FUNCTION Votes team_votes(Team team, uint choice) {
  return {{team_vote(team, choice == 0), team_vote(team, choice == 1), team_vote(team, choice == 2),
           team_vote(team, choice == 3)}};
}

FUNCTION uint team_or(Team, uint bits) {
#if __CUDA_ARCH__ >= 800
  return __reduce_or_sync(~0U, bits);
#else
  for (uint gap = kTeam / 2; gap > 0; gap /= 2) bits |= __shfl_xor_sync(~0U, bits, gap);
  return bits;
#endif
}

// Over this lane and those below it.
FUNCTION uint running_sum(Team, uint value) {
  UNROLL
  for (uint gap = 1; gap < kTeam; gap *= 2) {
    const uint below = __shfl_up_sync(~0U, value, gap);
    if (lane_index() >= gap) value += below;
  }
  return value;
}

// Over each `lanes` neighbours, which is a power of two.
FUNCTION float team_sum(Team, float value, uint lanes) {
  for (uint gap = lanes / 2; gap > 0; gap /= 2) value += __shfl_xor_sync(~0U, value, gap);
  return value;
}

FUNCTION float team_max(Team, float value, uint lanes) {
  for (uint gap = lanes / 2; gap > 0; gap /= 2) value = fmaxf(value, __shfl_xor_sync(~0U, value, gap));
  return value;
}

// Lane i gets the sum of values[i], in 31 shuffles rather than 160. It spoils the values, and needs a team of 33 rows.
FUNCTION float transposed_sum(Team, float* values) {
  UNROLL
  for (uint width = kTeam / 2; width > 0; width /= 2) {
    const bool upper = (lane_index() & width) != 0;
    UNROLL
    for (uint i = 0; i < kTeam / 2; ++i) {
      if (i >= width) continue;
      const float given = upper ? values[i] : values[i + width];
      values[i] = (upper ? values[i + width] : values[i]) + __shfl_xor_sync(~0U, given, width);
    }
  }
  return values[0];
}

#elif defined(__OPENCL_VERSION__)

typedef LOCAL uint* Team;
#define FORM_TEAM(team, rows) SHARED uint team[(rows)*kTeam] ALIGNED(16)
#define sync_team sync_group
#define agreed(value) (value)
#define add_in_place(place, value) (*(place) += (value))

FUNCTION void show_team(Team team, uint value) {
  sync_team();
  team[lane_index()] = value;
  sync_team();
}

FUNCTION uint from_lane(Team team, uint value, uint lane) {
  show_team(team, value);
  return team[lane];
}

FUNCTION uint team_or(Team team, uint bits) {
  show_team(team, bits);
  uint4 all = 0;
  UNROLL
  for (int i = 0; i < kTeam / 4; ++i) all |= ((LOCAL const uint4*)team)[i];
  return all.x | all.y | all.z | all.w;
}

FUNCTION uint team_vote(Team team, bool holds) { return team_or(team, (uint)holds << lane_index()); }

// A lane shows its choice as one bit of a byte, and a product gathers that bit of four bytes.
FUNCTION Votes team_votes(Team team, uint choice) {
  sync_team();
  ((LOCAL uchar*)team)[lane_index()] = (1U << choice) & 15;
  sync_team();
  Votes votes = {{0, 0, 0, 0}};
  UNROLL
  for (int i = 0; i < kTeam / 8; ++i) {
    const uint eight = team[2 * i] | team[2 * i + 1] << 4;
    UNROLL
    for (int k = 0; k < kChoices; ++k) votes.lanes[k] |= (eight >> k & 0x11111111) * 0x01020408 >> 24 << 8 * i;
  }
  return votes;
}

FUNCTION uint running_sum(Team team, uint value) {
  show_team(team, value);
  uint sum = 0;
  UNROLL
  for (uint i = 0; i < kTeam; ++i) sum += i <= lane_index() ? team[i] : 0;
  return sum;
}

FUNCTION float team_sum(Team team, float value, uint lanes) {
  show_team(team, as_uint(value));
  float sum = 0;
  for (uint i = 0; i < lanes; ++i) sum += as_float(team[(lane_index() & ~(lanes - 1)) + i]);
  return sum;
}

FUNCTION float team_max(Team team, float value, uint lanes) {
  show_team(team, as_uint(value));
  for (uint i = 0; i < lanes; ++i) value = fmax(value, as_float(team[(lane_index() & ~(lanes - 1)) + i]));
  return value;
}

FUNCTION float transposed_sum(Team team, float* values) {
  sync_team();
  UNROLL
  for (int i = 0; i < kTeam; ++i) team[i * (kTeam + 1) + lane_index()] = as_uint(values[i]);
  sync_team();
  float sum = 0;
  UNROLL
  for (int i = 0; i < kTeam; ++i) sum += as_float(team[lane_index() * (kTeam + 1) + i]);
  return sum;
}

#else

struct Team {};
#define FORM_TEAM(team, rows) const Team team = {}
void sync_team();
uint agreed(uint value);
void add_in_place(float* place, float value);
uint from_lane(Team team, uint value, uint lane);
uint team_or(Team team, uint bits);
uint team_vote(Team team, bool holds);
Votes team_votes(Team team, uint choice);
uint running_sum(Team team, uint value);
float team_sum(Team team, float value, uint lanes);
float transposed_sum(Team team, float* values);

#endif

FUNCTION uint lanes_below(uint lanes) { return count_ones(lanes & ((1U << lane_index()) - 1)); }

END_SHARED
