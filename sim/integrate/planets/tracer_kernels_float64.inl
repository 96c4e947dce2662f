// A Wisdom-Holman step for the tracers, about the central body, once the step of the massive bodies is known. A tracer
// that passes close to a planet takes substeps instead (after Levison and Duncan 1994).
#pragma once

#include "sim/compute/real_is_double.inl"

#include "sim/integrate/planets/corrections.inl"

BEGIN_SHARED

// At the step's start and end. The first is the central body.
STRUCT(Planet) {
  Phase ends[2];
  Vector from_centre[2];
  Vector bulges[2];  // take the cubic between its ends to the quintic that has its accelerations there too
  double gm;
  double radius;  // if bodies merge
  Oblateness oblateness;
  ulong body;
};

STRUCT(PlanetStep) {
  Vector recoil[2];  // minus the central body's acceleration
  double dt;
  double softening2;
  double per_light_speed;  // zero without relativity
  double turn;             // of a substep, in radians
  ulong planets;
  ulong needs_substeps;  // all tracers do
};

CONSTANT(kMostSubsteps, 32768);

FUNCTION Vector perturbation(GLOBAL const Planet* planets, const PlanetStep* step, Vector position, int end) {
  Vector sum = add_softening(step->recoil[end], position, planets[0].gm, step->softening2);
  for (ulong i = 1; i < step->planets; ++i) {
    const Vector offset = plus(planets[i].from_centre[end], -1, position);
    sum = add_attraction(sum, offset, planets[i].gm, step->softening2);
  }
  return sum;
}

// Whether its conic comes within this distance of the centre.
FUNCTION bool grazes(Phase body, double gm, double radius) {
  const double distance2 = dot_of(body.position, body.position);
  const double speed2 = dot_of(body.velocity, body.velocity);
  const double outward = dot_of(body.position, body.velocity);
  return distance2 * speed2 - outward * outward < radius * (2 * gm + radius * (speed2 - 2 * gm / sqrt(distance2)));
}

FUNCTION bool map_tracer(GLOBAL const Planet* planets, const PlanetStep* step, Phase* tracer) {
  if (planets[0].radius > 0 && grazes(*tracer, planets[0].gm, planets[0].radius)) return false;
  const Vector start = tracer->position;
  tracer->velocity = plus(tracer->velocity, step->dt / 2, perturbation(planets, step, start, 0));
  if (!drift_on_conic(tracer, planets[0].gm, step->dt)) return false;
  for (ulong i = 1; i < step->planets; ++i) {
    const Vector before = plus(start, -1, planets[i].from_centre[0]);
    const Vector after = plus(tracer->position, -1, planets[i].from_centre[1]);
    if (passes_close(before, after, planets[i].gm * step->dt * step->dt, planets[i].radius)) return false;
  }
  tracer->velocity = plus(tracer->velocity, step->dt / 2, perturbation(planets, step, tracer->position, 1));
  return true;
}

// When a share of the step has passed, with the planets on the quintics that join their ends. `pace2` rises to the
// square of the fastest rate at which one of their accelerations changes, and `struck` becomes a planet that the tracer
// is inside.
FUNCTION Vector whole_acceleration(GLOBAL const Planet* planets, const PlanetStep* step, Phase tracer, double share,
                                   double* pace2, ulong* struck) {
  const double rest = 1 - share;
  Vector sum = {{0, 0, 0}};
  for (ulong i = 0; i < step->planets; ++i) {
    const Phase from = planets[i].ends[0];
    const Phase to = planets[i].ends[1];
    Vector offset = plus(from.position, -1, tracer.position);
    offset = plus(offset, share * share * (1 + 2 * rest), plus(to.position, -1, from.position));
    offset = plus(plus(offset, step->dt * share * rest * rest, from.velocity), -step->dt * share * share * rest,
                  to.velocity);
    const double bulge = share * share * rest * rest;
    offset = plus(plus(offset, bulge * rest, planets[i].bulges[0]), bulge * share, planets[i].bulges[1]);
    sum = add_attraction(sum, offset, planets[i].gm, step->softening2);
    const Vector speed = plus(plus(tracer.velocity, -rest, from.velocity), -share, to.velocity);
    if (planets[i].oblateness.j2 != 0) sum = add_bulge(sum, offset, planets[i].gm, planets[i].oblateness);
    if (i == 0 && step->per_light_speed > 0)
      sum = add_relativity(sum, offset, speed, planets[0].gm, step->per_light_speed);
    const double distance2 = dot_of(offset, offset) + step->softening2;
    const double own = (dot_of(speed, speed) + planets[i].gm / sqrt(distance2)) / distance2;
    if (own > *pace2) *pace2 = own;
    if (dot_of(offset, offset) < planets[i].radius * planets[i].radius) *struck = i;
  }
  return sum;
}

// By Nystrom's fourth-order method, from the share `done` of the step on, with the substeps from `taken` to before
// `end`. Returns the share that is then done. Once it has run out of substeps it rushes the rest. A tracer that strikes
// a planet ends where that does.
FUNCTION double take_substeps(GLOBAL const Planet* planets, const PlanetStep* step, Phase* tracer, double done,
                              uint taken, uint end, GLOBAL uint* unresolved) {
  ulong struck = step->planets;
  for (; done < 1 && struck == step->planets && taken < end; ++taken) {
    double pace2 = 0;
    const Vector first = whole_acceleration(planets, step, *tracer, done, &pace2, &struck);
    const double allowed = taken < kMostSubsteps ? step->turn / (sqrt(pace2) * fabs(step->dt)) : 1.0 / 16;
    const double share = allowed < 1 - done ? allowed : 1 - done;
    const double h = share * step->dt;
    Phase trial = {plus(plus(tracer->position, h / 2, tracer->velocity), h * h / 8, first),
                   plus(tracer->velocity, h / 2, first)};
    const Vector middle = whole_acceleration(planets, step, trial, done + share / 2, &pace2, &struck);
    const Vector flown = plus(tracer->position, h, tracer->velocity);
    trial.position = plus(flown, h * h / 2, middle);
    trial.velocity = plus(tracer->velocity, h, middle);
    const Vector last = whole_acceleration(planets, step, trial, done + share, &pace2, &struck);
    tracer->position = plus(flown, h * h / 6, plus(first, 2, middle));
    tracer->velocity = plus(tracer->velocity, h / 6, plus(plus(first, 4, middle), 1, last));
    done = share < allowed ? 1 : done + share;
  }
  if (taken > kMostSubsteps) raise_atomically(unresolved, 1);
  if (struck == step->planets) return done;
  *tracer = planets[struck].ends[1];
  return 1;
}

FUNCTION void store_tracer(Body body, Phase tracer, GLOBAL Body* next_body, GLOBAL Vector* next_velocity,
                           GLOBAL uint* failed) {
  for (int axis = 0; axis < 3; ++axis) body.position[axis] = tracer.position.axis[axis];
  *next_body = body;
  *next_velocity = tracer.velocity;
  if (!float64_is_finite(dot_of(tracer.position, tracer.velocity))) raise_atomically(failed, 1);
}

// For the rows from `first` on. Tracers that need substeps get a progress of -1, and raise `unfinished` to 1. Those are
// in a kernel of their own, as their registers would slow this one.
KERNEL(map_tracers, GLOBAL const Body* bodies, GLOBAL const Vector* velocities, GLOBAL const Planet* planets,
       PlanetStep step, GLOBAL Body* next_bodies, GLOBAL Vector* next_velocities, uint first, GLOBAL double* progress,
       GLOBAL uint* unfinished, GLOBAL uint* failed) {
  TAKE_ITEM(i);
  const uint row = first + i;
  const Body body = bodies[row];
  if (has_mass(body)) return;
  const Vector position = {{body.position[0], body.position[1], body.position[2]}};
  Phase own = {plus(position, -1, planets[0].ends[0].position), plus(velocities[row], -1, planets[0].ends[0].velocity)};
  if (map_tracer(planets, &step, &own)) {
    own.position = plus(own.position, 1, planets[0].ends[1].position);
    own.velocity = plus(own.velocity, 1, planets[0].ends[1].velocity);
    store_tracer(body, own, next_bodies + row, next_velocities + row, failed);
  } else {
    progress[i] = -1;
    raise_atomically(unfinished, 1);
  }
}

// Tracers that need more substeps leave their progress, which is zero for the others, and raise `unfinished` to `end`.
KERNEL(substep_tracers, GLOBAL const Body* bodies, GLOBAL const Vector* velocities, GLOBAL const Planet* planets,
       PlanetStep step, GLOBAL Body* next_bodies, GLOBAL Vector* next_velocities, uint first, uint taken, uint end,
       GLOBAL double* progress, GLOBAL uint* unfinished, GLOBAL uint* unresolved, GLOBAL uint* failed) {
  TAKE_ITEM(i);
  const uint row = first + i;
  const double before = progress[i];
  if ((before == 0 && (taken > 0 || !step.needs_substeps)) || has_mass(bodies[row])) return;
  const Body body = taken > 0 ? next_bodies[row] : bodies[row];
  Phase tracer = {{{body.position[0], body.position[1], body.position[2]}},
                  taken > 0 ? next_velocities[row] : velocities[row]};
  const double done = take_substeps(planets, &step, &tracer, taken > 0 ? before : 0, taken, end, unresolved);
  if (done < 1 || before != 0) progress[i] = done < 1 ? done : 0;
  if (done < 1) raise_atomically(unfinished, end);
  store_tracer(body, tracer, next_bodies + row, next_velocities + row, failed);
}

KERNEL(place_planets, GLOBAL const Body* bodies, GLOBAL const uint* row_of_body, GLOBAL const Planet* planets,
       GLOBAL Body* next_bodies, GLOBAL Vector* next_velocities) {
  TAKE_ITEM(i);
  const uint row = row_of_body[planets[i].body];
  const Phase end = planets[i].ends[1];
  const Body body = {{end.position.axis[0], end.position.axis[1], end.position.axis[2]}, bodies[row].mass};
  next_bodies[row] = body;
  next_velocities[row] = end.velocity;
}

END_SHARED
