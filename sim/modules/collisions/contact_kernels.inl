#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

STRUCT(Contact) {
  uint body;
  uint solid;
};

STRUCT(ContactScales) {
  Float64 per_length;
  Float64 step;     // dt over the frame's length
  Float64 gravity;  // G dt^2 over its cube
  Float64 box;
  Float64 per_box;  // zero without one
};

// Whether two bodies are within `reach`, or were during the step, as the conic that they are on tells. `move` is their
// relative velocity times the step, and `bend` is G m dt^2.
FUNCTION bool have_touched(const float* offset, const float* move, float bend, float reach) {
  float distance2 = 0;
  float move2 = 0;
  float outward = 0;
  float spin2 = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const float spin = offset[(axis + 1) % 3] * move[(axis + 2) % 3] - offset[(axis + 2) % 3] * move[(axis + 1) % 3];
    distance2 += offset[axis] * offset[axis];
    move2 += move[axis] * move[axis];
    outward += offset[axis] * move[axis];
    spin2 += spin * spin;
  }
  const float distance = square_root(distance2);
  const bool just_passed = outward > 0 && distance < reach + 2 * square_root(move2);
  return distance < reach || (just_passed && spin2 < reach * reach * move2 + 2 * bend * reach * (1 - reach / distance));
}

// Lists each body's first contact, in any order and as far as there is room. `count` counts them all.
KERNEL(find_contacts, GLOBAL const Body* bodies, GLOBAL const Vector* velocities, GLOBAL const uint* body_of_row,
       GLOBAL const uint* row_of_body, GLOBAL const uint* solids, GLOBAL const Float64* radii, uint solid_count,
       ContactScales scales, GLOBAL uint* count, GLOBAL Contact* contacts, uint room) {
  TAKE_ITEM(row);
  const uint number = body_of_row[row];
  const Body own = bodies[row];
  float radius = 0;
  for (uint i = 0; i < solid_count; ++i)
    radius = solids[i] == number ? to_float(float64_mul(radii[i], scales.per_length)) : radius;
  for (uint i = 0; i < solid_count; ++i) {
    const uint other = row_of_body[solids[i]];
    float offset[3];
    float move[3];
    for (int axis = 0; axis < 3; ++axis) {
      Float64 gap = float64_sub(own.position[axis], bodies[other].position[axis]);
      if (bits_of(scales.per_box) != 0)
        gap = float64_sub(
            gap, float64_mul(scales.box, to_float64(floor(0.5F + to_float(float64_mul(gap, scales.per_box))))));
      offset[axis] = to_float(float64_mul(gap, scales.per_length));
      move[axis] = to_float(scaled(velocities[row].axis[axis], velocities[other].axis[axis], scales.step));
    }
    const float bend = to_float(float64_mul(float64_add(own.mass, bodies[other].mass), scales.gravity));
    if (other == row || !have_touched(offset, move, bend, radius + to_float(float64_mul(radii[i], scales.per_length))))
      continue;
    const Contact contact = {number, solids[i]};
    const uint place = add_atomically(count, 1);
    if (place < room) contacts[place] = contact;
    return;
  }
}

END_SHARED
