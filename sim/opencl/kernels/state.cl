// The integrators' passes over the bodies, and the ways to read them.

kernel void kick_drift(uint count, global const Body* bodies, global const Vector* velocities,
                       global const Vector* accelerations, Wide kick, Wide drift, global Body* next_bodies,
                       global Vector* next_velocities, global int* failed) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  Body body = bodies[i];
  Vector velocity = velocities[i];
  for (int axis = 0; axis < 3; ++axis) {
    velocity.axis[axis] = wide_add(velocity.axis[axis], wide_mul(kick, accelerations[i].axis[axis]));
    body.position[axis] = wide_add(body.position[axis], wide_mul(drift, velocity.axis[axis]));
    if (!wide_is_finite(body.position[axis])) *failed = 1;
  }
  next_bodies[i] = body;
  next_velocities[i] = velocity;
}

kernel void kick(uint count, global Wide* velocities, global const Wide* accelerations, Wide dt, global int* failed) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  velocities[i] = wide_add(velocities[i], wide_mul(dt, accelerations[i]));
  if (!wide_is_finite(velocities[i])) *failed = 1;
}

// As the host's Diagnostics. Each item sums every `items`th body, so the order is fixed.
kernel void sum_diagnostics(uint items, uint count, global const Body* bodies, global const Vector* velocities,
                            global const Wide* potentials, global Wide* totals) {
  const uint item = get_global_id(0);
  if (item >= items) return;
  Wide sums[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  for (uint i = item; i < count; i += items) {
    const Body body = bodies[i];
    const Vector velocity = velocities[i];
    const Wide half_mass = wide_mul(widen(0.5F), body.mass);
    sums[1] = wide_add(sums[1], wide_mul(half_mass, potentials[i]));
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      const Wide turning = wide_sub(wide_mul(body.position[next], velocity.axis[last]),
                                    wide_mul(body.position[last], velocity.axis[next]));
      sums[0] = wide_add(sums[0], wide_mul(half_mass, wide_mul(velocity.axis[axis], velocity.axis[axis])));
      sums[2 + axis] = wide_add(sums[2 + axis], wide_mul(body.mass, velocity.axis[axis]));
      sums[5 + axis] = wide_add(sums[5 + axis], wide_mul(body.mass, turning));
    }
  }
  for (int k = 0; k < 10; ++k) totals[10 * item + k] = k < 8 ? sums[k] : 0;
}

// As the host's Motion.
kernel void gather_motion(uint count, global const uint* chosen, global const Body* bodies,
                          global const Vector* velocities, global const Vector* accelerations, int accelerated,
                          global Vector* motion) {
  const uint k = get_global_id(0);
  if (k >= count) return;
  const uint i = chosen[k];
  for (int axis = 0; axis < 3; ++axis) {
    motion[3 * k].axis[axis] = bodies[i].position[axis];
    motion[3 * k + 1].axis[axis] = velocities[i].axis[axis];
    motion[3 * k + 2].axis[axis] = accelerated ? accelerations[i].axis[axis] : 0;
  }
}

// `values` has three of every `stride`. An item for each float keeps the stores contiguous.
kernel void write_vectors(uint count, global const Wide* values, uint stride, Wide x, Wide y, Wide z, Wide scale,
                          global float* vectors) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uint axis = i % 3;
  const Wide origin = axis == 0 ? x : axis == 1 ? y : z;
  vectors[i] = narrow(wide_mul(wide_sub(values[(size_t)(i / 3) * stride + axis], origin), scale));
}
