// Makes ready for a pass over the gas.
#pragma once

#include "sim/modules/sph/fluids.inl"

BEGIN_SHARED

// Ready for a scan.
KERNEL(count_fluids, SPH_PARAMETERS) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  uint count = 0;
  for (uint i = 0; leaf < leaves && i < bodies_in(&tree, leaf); ++i)
    count += gases[rows[first_body[leaf] + i]].phase == kIsGas ? 1 : 0;
  first_fluid[leaf] = count;
}

KERNEL(number_fluids, SPH_PARAMETERS) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  for (uint body = tree.first_body[leaf], next = first_fluid[leaf]; next < first_fluid[leaf + 1]; ++body) {
    if (gases[rows[body]].phase == kIsGas) fluid_bodies[next++] = body;
  }
}

KERNEL(gather_fluids, SPH_PARAMETERS, GLOBAL const Vector* velocities, GLOBAL Quad* in_float32,
       GLOBAL Float64* in_float64) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const FieldView field = {in_float32, in_float64, 0, 0};  // NOLINT(modernize-use-nullptr)
  const uint row = rows[fluid_bodies[i]];
  const Gas gas = gases[row];
  const Quad point = points[fluid_bodies[i]];
  const GasTiming timing = timings[row];
  const float lag = pass.predicts ? timing.lag : 0;
  const Vector gain = acceleration_of(field, row, to_float64(lag / pass.scales.scale_factor));
  float velocity[3];
  for (int axis = 0; axis < 3; ++axis) {
    velocity[axis] = pass.scales.flow * to_float(scaled(velocities[row].axis[axis], pass.scales.rest.axis[axis],
                                                        pass.scales.per_speed)) +
                     (pass.predicts ? to_float(gain.axis[axis]) : 0);
  }
  float smoothing = gas.smoothing;
  if (pass.predicts) smoothing *= exp(smaller(larger(gas.memory.divergence * timing.age / 3, -0.2F), 0.2F));
  if (!(smoothing > 0) && gas.phase == kIsGas)
    smoothing = pass.to_frame * cells[leaf_of(&tree, fluid_bodies[i])].centre.w;
  smoothing = smaller(larger(smoothing, pass.shortest), pass.longest);
  Fluid fluid = {quad(velocity[0], velocity[1], velocity[2], point.w), 0, 0, 0, gas.memory.viscosity};
  pass.least = floor_for(pass.least, softenings, row, pass.scales);
  if (gas.phase == kIsGas) give_length(&fluid, &gas, lag, smoothing, pass.predicts ? gas.memory.omega : 1, pass);
  fluids[i] = fluid;
  fluid_points[i] = quad(point.x, point.y, point.z, gas.phase == kIsGas ? smoothing / pass.to_frame : 0);
}

// For a tree level, after the one below. A leaf's high.w gets the bits of its fluids that are due.
KERNEL(find_boxes, SPH_PARAMETERS, GLOBAL const uint* due) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint cell = pass.first + i;
  Box box = empty_box();
  if (cell < leaves) {
    const uint first = first_fluid[cell];
    uint bits = 0;
    UNROLL_BY(4)
    for (uint fluid = first; fluid < first_fluid[cell + 1]; ++fluid) {
      in_float64_of(&box, fluid_points[fluid], fluid_points[fluid]);
      bits |= (uint)((fluid_points[fluid].w > 0) & (!due || due[rows[fluid_bodies[fluid]]] != 0)) << (fluid - first);
    }
    box.high.w = float_of_bits(bits);
  } else {
    UNROLL_BY(4)
    for (uint child = tree.first_child[cell]; child < tree.first_child[cell + 1]; ++child) {
      float offset[3];
      offset_between(offset, cells[cell], cells[child]);
      in_float64_of(&box, moved_by(boxes[child].low, offset), moved_by(boxes[child].high, offset));
    }
    const float slack = 1e-6F * cells[cell].centre.w;  // for the rounding of offsets across a wide cell
    box.low = quad(box.low.x - slack, box.low.y - slack, box.low.z - slack, box.low.w);
    box.high = quad(box.high.x + slack, box.high.y + slack, box.high.z + slack, 0);
  }
  boxes[cell] = box;
}

// For each parent of leaves. Among stars a leaf holds little gas, so siblings within each other's support share a task.
// Which task comes first does not matter.
KERNEL(list_gas_tasks, SPH_PARAMETERS, GLOBAL GasTask* tasks, GLOBAL uint* count) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint end = root == 0 ? 1 : tree.first_child[leaves + 2 + i];
  GasTask task = {0, 0};
  for (uint leaf = root == 0 ? 0 : tree.first_child[leaves + 1 + i]; leaf < end; ++leaf) {
    const uint bits = bits_of_float(boxes[leaf].high.w);
    if (bits == 0) continue;
    float offset[3];
    offset_between(offset, cells[task.leaf], cells[leaf]);
    const float support = 1.5F * smaller(boxes[task.leaf].low.w, boxes[leaf].low.w);
    const bool joins =
        first_fluid[leaf + 1] - first_fluid[task.leaf] <= kSinks && length2_of(offset) < support * support;
    if (task.due != 0 && !joins) tasks[add_atomically(count, 1)] = task;
    if (task.due == 0 || !joins) task.leaf = leaf, task.due = 0;
    task.due |= bits << (first_fluid[leaf] - first_fluid[task.leaf]);
  }
  if (task.due != 0) tasks[add_atomically(count, 1)] = task;
}

END_SHARED
