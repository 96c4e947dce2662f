// Pressure, viscosity and conduction, as in Phantom (Price et al. 2018).
#pragma once

#include "sim/modules/sph/neighbours.inl"

BEGIN_SHARED

// One side of a pair: the kernel's slope over density and omega, and the pressure over the density with the shock's.
STRUCT(PairSide) {
  float slope;
  float stress;
};

// Without gravity a difference of pressure drives conduction. With it, that would drain a layered cloud's core. Rock
// has none.
enum { kNoConduction, kByMotion, kByPressure, kOfMatter };

// `heat` is as Nearby holds it, and `word` is the w of its speed.
FUNCTION float sound_of(Quad heat, float word, int kind) { return kind == kOfMatter ? packed_sound(word) : heat.x; }

// Rock takes steps of 0.2 of a kernel's crossing, as in SWIFT, where gas takes 0.15.
FUNCTION float haste_of(int kind) { return kind == kOfMatter ? 0.75F : 1; }

FUNCTION PairSide side_of(Quad heat, float word, float distance, float closing, float per_stiffness, int kind) {
  const float viscosity = kind == kOfMatter ? packed_viscosity(word) : word;
  const PairSide side = {
      heat.z * spline_slope(distance * heat.y),
      per_stiffness * heat.x * heat.x + (0.5F * viscosity * sound_of(heat, word, kind) + closing) * closing};
  return side;
}

FUNCTION float speed_of_pressure_jump(Quad a, Quad b, float per_stiffness) {
  const float ratio = b.y * quick_inverse(a.y);
  const float b_density = b.w * ratio * ratio * ratio;  // where a's is its mass
  return quick_root(2 * per_stiffness * fabs(a.w * a.x * a.x - b_density * b.x * b.x) * quick_inverse(a.w + b_density));
}

STRUCT(ForceSeats) {
  float speed[4][kSeats];
  float heat[4][kSeats];
  float quarter_step[kSeats];  // of its own inverse step
  float hydro_acceleration[3][kSeats];
  float heating[kSeats];
  float signal[kSeats];      // the greatest, over the distance that it has to go
  uint needed[kSeats];       // the deepest rung that a neighbour does
  float volumes[5][kSeats];  // of matter, weighted by the kernel: their sum, their offset, and how fast they stir
};

FUNCTION void seat_for_forces(ForceSeats* seats, const Fluids* fluids, const GasMoment* moment, const Search* search,
                              int kind) {
  FOR_SEATS(k) {
    const Fluid fluid = load_fluid(fluids, search->numbers[k]);
    const float elapsed = elapsed_since(fluids, fluid.high.w, moment);
    const Quad speed = predict_speed(&fluid, elapsed, moment->scales.flow);
    const Quad heat = heat_as_held(&fluid, search->sinks[3][k], elapsed);
    seats->speed[0][k] = speed.x, seats->speed[1][k] = speed.y, seats->speed[2][k] = speed.z;
    seats->speed[3][k] = speed.w;
    seats->heat[0][k] = heat.x, seats->heat[1][k] = heat.y, seats->heat[2][k] = heat.z, seats->heat[3][k] = heat.w;
    seats->quarter_step[k] = fluids->gases[search->numbers[k]].memory.inverse_step / 4;
    seats->signal[k] = haste_of(kind) * sound_of(heat, speed.w, kind) * heat.y;
  }
}

// Returns the inverse step that the sink asks of the other: a quarter of its own (Saitoh and Makino 2009), and enough
// for the signal between them, so that cold gas does not sleep through a shock. Beyond a kernel, the signal has further
// to go.
FUNCTION float add_force(ForceSeats* seats, const Search* search, int k, Quad place, Quad speed, Quad heat, uint tag,
                         const GasScales* scales, int kind) {
  const float per_stiffness = quick_inverse(scales->stiffness);
  const Quad own = quad(seats->heat[0][k], seats->heat[1][k], seats->heat[2][k], seats->heat[3][k]);
  const float offset[3] = {place.x - search->sinks[0][k], place.y - search->sinks[1][k], place.z - search->sinks[2][k]};
  const float distance2 =
      mul_add(offset[0], offset[0], mul_add(offset[1], offset[1], mul_add(offset[2], offset[2], 1e-30F)));
  const float inverse = inverse_sqrt(distance2);
  const float distance = distance2 * inverse;
  const float peculiar =
      inverse * ((speed.x - seats->speed[0][k]) * offset[0] + (speed.y - seats->speed[1][k]) * offset[1] +
                 (speed.z - seats->speed[2][k]) * offset[2]);
  const float receding = peculiar + scales->hubble * distance;
  const float closing = larger(0, -receding);
  const PairSide here = side_of(own, seats->speed[3][k], distance, closing, per_stiffness, kind);
  const PairSide there = side_of(heat, speed.w, distance, closing, per_stiffness, kind);
  const float force = heat.w * inverse * (here.stress * here.slope + there.stress * there.slope);
  UNROLL
  for (int axis = 0; axis < 3; ++axis) seats->hydro_acceleration[axis][k] += force * offset[axis];
  float heating = here.stress * here.slope * receding;
  if (kind == kOfMatter) {
    const float size = own.y * quick_inverse(heat.y);
    const float volume = packed_bulk(speed.w) * size * size * size;
    const float filled = volume * spline(distance * own.y);
    UNROLL
    for (int axis = 0; axis < 3; ++axis) seats->volumes[axis][k] += filled * offset[axis];
    seats->volumes[3][k] += filled;
    seats->volumes[4][k] -= volume * spline_slope(distance * own.y) * fabs(receding);
  } else if (kind != kNoConduction) {
    const float warmer = 0.5F * per_stiffness * quick_inverse(scales->gamma - 1) * (own.x - heat.x) * (own.x + heat.x);
    heating += (kind == kByMotion ? fabs(peculiar) : speed_of_pressure_jump(own, heat, per_stiffness)) * warmer *
               (here.slope + there.slope);
  }
  seats->heating[k] += heat.w * heating;
  const bool touch = kSubgroup > 1 || smaller(own.y, heat.y) < inverse;
  const float signal =
      touch ? haste_of(kind) *
                  (larger(sound_of(own, seats->speed[3][k], kind), sound_of(heat, speed.w, kind)) + 2 * closing)
            : 0;
  seats->signal[k] = larger(seats->signal[k], signal * smaller(own.y, inverse));
  seats->needed[k] = greatest(seats->needed[k], touch ? tag & step_of(0, 31, 0) : 0);
  return touch ? larger(seats->quarter_step[k], inverse_step_for(signal, smaller(heat.y, inverse)) / 2) : 0;
}

// Its step then ends when one of that rung would.
FUNCTION void wake(const Fluids* fluids, uint i, float demand) {
  const uint rung = least(rung_for(demand), kDeepestRung);
  raise_atomically(fluids->steps + i, with_asked_rung(fluids->steps[i], rung));
  raise_atomically(&fluids->groups[i / kGroup].deepest, rung);
  raise_atomically(&fluids->clock->deepest, rung);
}

FUNCTION void add_forces(ForceSeats* seats, const Fluids* fluids, const GasMoment* moment, const Search* search,
                         LOCAL Nearby* nearby, uint coarsest, int kind) {
  for (Picks picks = pick_neighbours(search, nearby); take_neighbour(search, nearby, &picks);) {
    const Quad place = nearby->load[picks.held];
    const Quad speed = nearby->load[index_in_load(search, kSpeeds, picks.held)];
    const Quad heat = nearby->load[index_in_load(search, kHeats, picks.held)];
    const uint tag = nearby->tags[picks.held];
    float asked[kSeats];
    FOR_SEATS(k) asked[k] = add_force(seats, search, k, place, speed, heat, tag, &moment->scales, kind);
    if (taken_rung(tag) >= coarsest) continue;
    float most = 0;
    FOR_SEATS(k) most = larger(most, asked[k]);
    const float demand = most * moment->tick * kTicks;
    if (demand > 1.002F * (float)(1U << taken_rung(tag))) wake(fluids, fluid_of_tag(nearby, tag), demand);
  }
}

FUNCTION void normalise(Warp warp, const Fluids* fluids, const GasMoment* moment, const Search* search,
                        const ForceSeats* seats, int k, GLOBAL Mailbox* mailboxes) {
  float all[kTeamValues] = {seats->volumes[0][k], seats->volumes[1][k], seats->volumes[2][k],
                            seats->volumes[3][k], seats->volumes[4][k], 0};
  join_shares(warp, search, mailboxes, all, 5);
  if (!leads(search, k) || search->member != 0) return;
  const float per_support = seats->heat[1][k];
  const float offset = square_root(all[0] * all[0] + all[1] * all[1] + all[2] * all[2]) * per_support / all[3];
  const float stirring = spline_norm() * all[4];
  const float strain = stirring * per_support * age_of(fluids->steps[search->numbers[k]], moment);
  GLOBAL Matter* own = fluids->matter + fluids->rows[search->numbers[k]];
  own->ratio =
      normalised_ratio(own->ratio, spline_norm() * all[3], offset, strain, stirring / larger(own->sound, 1e-20F));
}

FUNCTION void take_force_jobs(Warp warp, const Fluids* fluids, LOCAL Nearby* nearby, GLOBAL Mailbox* mailboxes,
                              uint subgroup, uint subgroups, bool is_matter) {
  GLOBAL GasClock* clock = fluids->clock;
  const GasMoment moment = moment_at(&fluids->plan, clock->now);
  const uint coarsest = clock->coarsest;
  Job job = before_jobs(fluids, subgroup);
  do {
    job.chosen = 0;
    renew_job(warp, fluids, clock->tickets + 1, subgroup, subgroups, &job);
    if (MAY_SKIP_BARRIERS && job.chosen == 0) continue;
    Search search = search_round(warp, fluids, &moment, &job, 0, true, nearby);  // NOLINT(modernize-use-nullptr)
    ForceSeats seats = {{{0}}};
    seat_for_forces(&seats, fluids, &moment, &search, is_matter ? kOfMatter : kNoConduction);
    do {
      gather_nearby(warp, fluids, &moment, &search, nearby);
      if (is_matter) {
        add_forces(&seats, fluids, &moment, &search, nearby, coarsest, kOfMatter);
      } else if (!fluids->plan.scales.is_adiabatic) {
        add_forces(&seats, fluids, &moment, &search, nearby, coarsest, kNoConduction);
      } else if (fluids->plan.scales.has_gravity) {
        add_forces(&seats, fluids, &moment, &search, nearby, coarsest, kByMotion);
      } else {
        add_forces(&seats, fluids, &moment, &search, nearby, coarsest, kByPressure);
      }
      sync_subgroup();  // or the lanes go on one by one
    } while (!is_done(&search));
    if (subgroup_lane() == 0) {
      if (job.member == 0) add_atomically(&clock->updates, count_ones(job.chosen));
      add_atomically(&clock->visits, search.ever_listed);
    }

    FOR_SEATS(k) {
      if (is_matter) normalise(warp, fluids, &moment, &search, &seats, k, mailboxes);
      float all[kTeamValues] = {seats.hydro_acceleration[0][k],
                                seats.hydro_acceleration[1][k],
                                seats.hydro_acceleration[2][k],
                                seats.heating[k],
                                seats.signal[k],
                                (float)needed_rung(seats.needed[k])};
      join_shares(warp, &search, mailboxes, all, 4);
      if (!leads(&search, k) || job.member != 0) continue;
      const float signal = all[4];
      const uint needed = (uint)all[5];
      GLOBAL GasMemory* memory = &fluids->gases[search.numbers[k]].memory;
      for (int axis = 0; axis < 3; ++axis) memory->hydro_acceleration[axis] = moment.scales.scale_factor * all[axis];
      memory->heating = all[3];
      const float beside = needed > 2 ? (float)(1U << (needed - 2)) / (moment.tick * kTicks) : 0;
      memory->inverse_step = larger(larger(inverse_step_for(signal, 1), beside), 4 * fabs(memory->divergence));
    }
  } while (!job.is_last);
}

VECTOR_KERNEL(accelerate_gas, FLUID_PARAMETERS, GLOBAL Mailbox* mailboxes) {
  FORM_WARP(warp, 1);
  SHARED Nearby nearby;
  const Fluids fluids = FLUID_VIEW;
  take_force_jobs(warp, &fluids, &nearby, mailboxes, SUBGROUP_INDEX, items, false);
}

// Apart from the gas's, which has no registers to spare.
VECTOR_KERNEL(accelerate_matter, FLUID_PARAMETERS, GLOBAL Mailbox* mailboxes) {
  FORM_WARP(warp, 1);
  SHARED Nearby nearby;
  const Fluids fluids = FLUID_VIEW;
  take_force_jobs(warp, &fluids, &nearby, mailboxes, SUBGROUP_INDEX, items, true);
}

END_SHARED
