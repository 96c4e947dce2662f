// Smoothing lengths, as in Phantom (Price et al. 2018).
#pragma once

#include "sim/modules/sph/neighbours.inl"

BEGIN_SHARED

// Over a body's neighbours: m w, -m q w', and m w' times the parts of their velocities along and across the line to it.
STRUCT(DensitySums) {
  float mass;
  float slope;
  float along;
  float across[3];
};

STRUCT(DensitySeats) {
  float speed[3][kSeats];
  float per_support[kSeats];
  float mass[kSeats];
  float slope[kSeats];
  float along[kSeats];
  float across[3][kSeats];
};

FUNCTION void seat_for_densities(DensitySeats* seats, const Fluids* fluids, const GasMoment* moment,
                                 const Search* search) {
  FOR_SEATS(k) {
    const Fluid fluid = load_fluid(fluids, search->numbers[k]);
    const Quad speed = predict_speed(&fluid, elapsed_since(fluids, fluid.high.w, moment), moment->scales.flow);
    seats->speed[0][k] = speed.x, seats->speed[1][k] = speed.y, seats->speed[2][k] = speed.z;
    seats->per_support[k] = quick_inverse(search->sinks[3][k]);
  }
}

// No pressure can part bodies in one place, so they count as one.
FUNCTION void add_density(DensitySeats* seats, const Search* search, int k, Quad place, Quad speed) {
  const float offset[3] = {place.x - search->sinks[0][k], place.y - search->sinks[1][k], place.z - search->sinks[2][k]};
  const float distance2 =
      mul_add(offset[0], offset[0], mul_add(offset[1], offset[1], mul_add(offset[2], offset[2], 1e-30F)));
  const float inverse = inverse_sqrt(distance2);
  const float q = distance2 * inverse * seats->per_support[k];
  const float mass = (q > 1e-4F) & (bits_of_float(speed.w) != search->numbers[k]) ? place.w : 0;
  const float slope = mass * spline_slope(q);
  seats->mass[k] += mass * spline(q);
  seats->slope[k] -= q * slope;
  const float weight = slope * inverse;
  const float motion[3] = {weight * (speed.x - seats->speed[0][k]), weight * (speed.y - seats->speed[1][k]),
                           weight * (speed.z - seats->speed[2][k])};
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    const int last = (axis + 2) % 3;
    seats->along[k] = mul_add(motion[axis], offset[axis], seats->along[k]);
    seats->across[axis][k] =
        mul_add(motion[next], offset[last], mul_add(-motion[last], offset[next], seats->across[axis][k]));
  }
}

FUNCTION DensitySums sum_of_lanes(Warp warp, const DensitySeats* seats, int k, const Search* search,
                                  GLOBAL Mailbox* mailboxes) {
  float all[kTeamValues] = {seats->mass[k],      seats->slope[k],     seats->along[k],
                            seats->across[0][k], seats->across[1][k], seats->across[2][k]};
  join_shares(warp, search, mailboxes, all, kTeamValues);
  const DensitySums sums = {all[0], all[1], all[2], {all[3], all[4], all[5]}};
  return sums;
}

// It rises where convergence steepens, and else decays (Cullen and Dehnen 2010).
FUNCTION float switch_viscosity(GasMemory before, float divergence, const DensitySums* sums, float smoothing,
                                float sound, float span) {
  const float per_mass = 1 / sums->mass;
  const float shrinking2 = sums->along > 0 ? sums->along * per_mass * (sums->along * per_mass) : 0;
  const float turning[3] = {sums->across[0] * per_mass, sums->across[1] * per_mass, sums->across[2] * per_mass};
  const float turning2 = turning[0] * turning[0] + turning[1] * turning[1] + turning[2] * turning[2];
  const float compression = shrinking2 > 0 ? shrinking2 / (shrinking2 + turning2) : 0;
  const float steepening = 2.5F * smoothing * smoothing * compression * (before.divergence - divergence) / span;
  const float wanted = steepening <= 0 ? 0 : steepening < sound * sound ? steepening / (sound * sound) : 1;
  const float decay = 0.2F * span * sound / smoothing;
  return fmax(wanted, (before.viscosity + decay * wanted) / (1 + decay));
}

// Rock needs some at rest too, as its bodies jostle. So it is only lowered in a fast shear (Balsara 1995).
FUNCTION float limit_viscosity(const DensitySums* sums, float sound) {
  const float per_mass = 1 / sums->mass;
  const float turning[3] = {sums->across[0] * per_mass, sums->across[1] * per_mass, sums->across[2] * per_mass};
  const float swelling = fabs(sums->along * per_mass) + 0.05F * sound + 1e-20F;
  return swelling /
         (swelling + square_root(turning[0] * turning[0] + turning[1] * turning[1] + turning[2] * turning[2]));
}

// What holds the smoothing length that is sought. A lone body and a tight pile end at its limits.
STRUCT(Bracket) {
  float low;
  float high;
};

// The last move of Newton's method then leaves an error of about its square.
FUNCTION bool is_found(const DensitySums* sums, float mass) {
  return fabs(sums->mass - mass / spline_norm()) < smaller(0.01F * sums->slope, 0.02F * sums->mass);
}

// Toward the length whose sum gives the density that it stands for.
FUNCTION float next_length(float smoothing, const DensitySums* sums, float mass, LOCAL Bracket* bracket) {
  const float excess = sums->mass - mass / spline_norm();
  if (excess < 0) bracket->low = smoothing;
  if (excess > 0) bracket->high = smoothing;
  const float factor = sums->slope > 0 ? smaller(larger(1 - excess / sums->slope, 0.25F), 1.6F)
                       : excess > 0    ? 0.25F
                                       : 1.6F;
  const float next = factor * smoothing;
  return is_found(sums, mass) || (next > bracket->low && next < bracket->high)
             ? next
             : square_root(bracket->low * bracket->high);
}

// Other subgroups read none of this meanwhile, but for whether a cell's support is zero.
FUNCTION void keep_length(const Fluids* fluids, const GasMoment* moment, uint i, float mass, float smoothing,
                          const DensitySums* sums) {
  Gas gas = fluids->gases[i];
  shorten_step(fluids, i, &gas, moment);
  const float omega = is_found(sums, mass) ? larger(sums->slope / (3 * sums->mass), 0.1F) : 1;
  const float divergence = -sums->along / (sums->mass * smoothing * omega);
  const float age = age_of(fluids->steps[i], moment);
  const Quad heat = heat_of(fluids, &gas, fluids->rows[i], mass, smoothing, age / 2, moment);
  if (fluids->plan.is_stepping)
    gas.memory.viscosity = fluids->matter
                               ? limit_viscosity(sums, fluids->matter[fluids->rows[i]].sound)
                               : switch_viscosity(gas.memory, divergence, sums, smoothing, square_root(heat.z), age);
  gas.smoothing = smoothing;
  gas.memory.omega = omega;
  gas.memory.divergence = divergence;
  fluids->gases[i] = gas;
  store_part(fluids, i, kHeat, quad(smoothing, 0, heat.z, 0));
  store_component(fluids, i, kSpeed, 3, gas.memory.viscosity);
  store_component(fluids, i, kBend, 3, spline_norm() / (mass * omega));
  uint cell = i / kCluster;
  UNROLL
  for (uint tree_level = 0; tree_level < kMostGasLevels; ++tree_level, cell /= kFan) {
    if (tree_level >= fluids->tree.tree_levels) break;
    GLOBAL Quad* centres = fluids->boxes[(fluids->tree.first_cell[tree_level] + cell) / kFan].centres;
    if (*component_in(centres, kFan, cell % kFan, 3) >= smoothing) break;
    raise_w(centres, cell, smoothing);
  }
}

VECTOR_KERNEL(find_densities, FLUID_PARAMETERS, GLOBAL Mailbox* mailboxes) {
  FORM_WARP(warp, 1);
  SHARED Nearby nearby;
  SHARED float supports[kMostSinks];
  SHARED Bracket brackets[kMostSinks];
  const Fluids fluids = FLUID_VIEW;
  const GasMoment moment = moment_at(&plan, clock->now);
  Job job = before_jobs(&fluids, SUBGROUP_INDEX);
  do {
    renew_job(warp, &fluids, clock->tickets, SUBGROUP_INDEX, items, &job);
    if (MAY_SKIP_BARRIERS && job.chosen == 0) continue;
    uint unsettled = 0;
    sync_subgroup();  // other lanes narrowed the last job's brackets
    for (uint k = subgroup_lane(); k < kMostSinks && job.turn == 0; k += kSubgroup) {
      const bool has_own = matter && (job.chosen >> k & 1) != 0;
      const Bracket widest = {has_own ? shortest_for(&fluids, rows[job.task + k]) : plan.shortest, plan.longest};
      brackets[k] = widest;
    }
    // NOLINTNEXTLINE(modernize-use-nullptr)
    Search search = search_round(warp, &fluids, &moment, &job, job.turn > 0 ? supports : 0, false, &nearby);
    DensitySeats seats = {{{0}}};
    seat_for_densities(&seats, &fluids, &moment, &search);
    do {
      gather_nearby(warp, &fluids, &moment, &search, &nearby);
      for (Picks picks = pick_neighbours(&search, &nearby); take_neighbour(&search, &nearby, &picks);) {
        const Quad place = nearby.load[picks.held];
        const Quad speed = nearby.load[index_in_load(&search, kSpeeds, picks.held)];
        FOR_SEATS(k) add_density(&seats, &search, k, place, speed);
      }
    } while (!is_done(&search));

    FOR_SEATS(k) {
      DensitySums sums = sum_of_lanes(warp, &seats, k, &search, mailboxes);
      if (!leads(&search, k)) continue;
      const uint sink = search.numbers[k] - job.task;
      const float mass = load_fluid(&fluids, job.task + sink).low.w;
      sums.mass += mass;
      supports[sink] = next_length(search.sinks[3][k], &sums, mass, brackets + sink);
      if (is_found(&sums, mass) || brackets[sink].high < 1.0001F * brackets[sink].low || job.turn == 64) {
        if (job.member == 0) keep_length(&fluids, &moment, job.task + sink, mass, supports[sink], &sums);
      } else {
        unsettled |= 1U << sink;
      }
    }
    job.chosen = subgroup_or(warp, unsettled);
  } while (!job.is_last);
}

END_SHARED
