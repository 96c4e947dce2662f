// Makes ready for a pass over the gas.
#pragma once

#include "sim/forces/gas/fluids.inl"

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
    if (gases[rows[body]].phase == kIsGas) fluids[next++].body = body;
  }
}

KERNEL(gather_fluids, SPH_PARAMETERS, GLOBAL const Vector* velocities, GLOBAL Quad* narrow, GLOBAL Wide* wide) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const FieldView field = {narrow, wide, 0, 0};
  GLOBAL Fluid* fluid = fluids + i;
  const uint row = rows[fluid->body];
  const Gas gas = gases[row];
  Quad point = points[fluid->body];
  if (gas.phase != kIsGas) point.w = fluid->per_smoothing = 0;
  fluid_points[i] = point;
  if (gas.phase != kIsGas) return;

  const float lag = pass.predicts ? timings[row].lag : 0;
  const Vector gain = acceleration_of(field, row, to_wide(lag));
  for (int axis = 0; axis < 3; ++axis) {
    fluid->velocity[axis] =
        to_float(scaled(velocities[row].axis[axis], pass.scales.rest.axis[axis], pass.scales.per_speed)) +
        (pass.predicts ? to_float(gain.axis[axis]) : 0);
  }
  float smoothing = gas.smoothing;
  if (pass.predicts) smoothing *= exp(fmin(fmax(gas.memory.divergence * timings[row].age / 3, -0.2F), 0.2F));
  if (!(smoothing > 0)) smoothing = 1e-6F + pass.to_frame * cells[leaf_of(&tree, fluid->body)].centre.w;
  give_length(fluid, energy_now(&gas, lag, pass.scales), point.w, smoothing, pass.predicts ? gas.memory.omega : 1,
              pass);
  fluid->viscosity = gas.memory.viscosity;
}

FUNCTION void widen(Box* box, Quad low, Quad high) {
  if (low.w == 0) return;
  box->low = quad(fmin(box->low.x, low.x), fmin(box->low.y, low.y), fmin(box->low.z, low.z), larger(box->low.w, low.w));
  box->high = quad(fmax(box->high.x, high.x), fmax(box->high.y, high.y), fmax(box->high.z, high.z), 0);
}

// For a plane, after the one below. Reaches are in the tree's unit, and times `room`.
KERNEL(find_boxes, SPH_PARAMETERS, float room) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint cell = pass.first + i;
  Box box = {quad(1e9F, 1e9F, 1e9F, 0), quad(-1e9F, -1e9F, -1e9F, 0)};
  if (cell < leaves) {
    for (uint fluid = first_fluid[cell]; fluid < first_fluid[cell + 1]; ++fluid) {
      Quad point = fluid_points[fluid];
      point.w = fluids[fluid].per_smoothing > 0 ? room * reach_of(fluids[fluid].per_smoothing, pass) : 0;
      widen(&box, point, point);
    }
  } else {
    for (uint child = tree.first_child[cell]; child < tree.first_child[cell + 1]; ++child) {
      float offset[3];
      offset_between(offset, cells[cell], cells[child]);
      widen(&box, moved_by(boxes[child].low, offset), moved_by(boxes[child].high, offset));
    }
    // For the rounding of offsets across a wide cell.
    const float out[3] = {1e-6F * cells[cell].centre.w, 1e-6F * cells[cell].centre.w, 1e-6F * cells[cell].centre.w};
    const float in[3] = {-out[0], -out[0], -out[0]};
    box.low = moved_by(box.low, in);
    box.high = moved_by(box.high, out);
  }
  boxes[cell] = box;
}

KERNEL(list_gas_leaves, SPH_PARAMETERS, uint is_mutual, uint pool_size, GLOBAL uint* pool_used) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  const Members members = FLUID_MEMBERS;
  bool is_due = !due;
  for (uint i = first_fluid[leaf]; i < first_fluid[leaf + 1] && !is_due; ++i) is_due = due[rows[fluids[i].body]] != 0;
  const Quad low = boxes[leaf].low;
  const Quad high = boxes[leaf].high;
  if (!is_due || low.w == 0) return;
  Search search =
      search_round(&tree, leaf, quad((low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2, 0), low.w);
  search.spread[0] = 0.5001F * (high.x - low.x);
  search.spread[1] = 0.5001F * (high.y - low.y);
  search.spread[2] = 0.5001F * (high.z - low.z);
  search.is_mutual = is_mutual != 0;
  uint list[kListedLeaves];
  uint count = 0;
  while (count < kListedLeaves && search.cell <= root) {
    if (visit_cell(&tree, &members, &search)) list[count++] = search.leaf;
  }
  const uint start = count < kListedLeaves && *pool_used < pool_size ? add_atomically(pool_used, count + 1) : pool_size;
  lists[leaf] = start + count < pool_size ? start : kNoList;
  for (uint i = 0; i <= count && start + count < pool_size; ++i) pool[start + i] = i < count ? list[i] : root + 1;
}

END_SHARED
