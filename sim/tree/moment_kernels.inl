// The upward pass: each cell's centre, radius and multipole.
#pragma once

#include "sim/compute/warp.inl"
#include "sim/tree/cells.inl"

BEGIN_SHARED

// Finds a centre of mass as an offset from an anchor among the parts. Parts that coincide give exactly their place.
enum { kWeighted = 0, kPlain = 3, kMass = 6, kCentreSums };  // places in the sums
STRUCT(CentreSums) { float values[kCentreSums]; };

FUNCTION void add_part(CentreSums* sums, const float* offset, float mass) {
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    sums->values[kWeighted + axis] += mass * offset[axis];
    sums->values[kPlain + axis] += offset[axis];
  }
  sums->values[kMass] += mass;
}

// Leaves the centre's offset from the anchor in `shift`.
FUNCTION Cell centred_cell(const CentreSums* sums, uint parts, const Float64* anchor, float* shift) {
  float rounded[3];
  float rest[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    shift[axis] = sums->values[kMass] > 0 ? sums->values[kWeighted + axis] / sums->values[kMass]
                                          : sums->values[kPlain + axis] / (float)parts;
    const Float64 centre = float64_add(anchor[axis], to_float64(shift[axis]));
    rounded[axis] = to_float(centre);
    rest[axis] = to_float(float64_sub(centre, to_float64(rounded[axis])));
  }
  const Cell cell = {quad(rounded[0], rounded[1], rounded[2], 0), quad(rest[0], rest[1], rest[2], sums->values[kMass])};
  return cell;
}

FUNCTION void store_cell(const TreeView* tree, uint number, Cell cell, const float* multipole) {
  tree->cells[number] = cell;
  UNROLL
  for (int k = kFirstQuadrupole; k < kMultipoleTerms; k += 4) {
    *quad_of_moments(tree, number, k / 4 - 1) =
        quad(multipole[k], multipole[k + 1], multipole[k + 2], multipole[k + 3]);
  }
}

// A leaf's first body, in the tree's unit. That is a power of two, so scaling before subtracting is exact, and fuses.
FUNCTION Vector anchor_at(Body body, Scaling scaling) {
  Vector anchor;
  UNROLL
  for (int axis = 0; axis < 3; ++axis) anchor.axis[axis] = float64_mul(body.position[axis], scaling.per_length);
  return anchor;
}

// Returns the body as an offset from the anchor.
FUNCTION Quad add_body(CentreSums* sums, Body body, Vector anchor, Scaling scaling, bool real) {
  float offset[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis)
    offset[axis] = to_float(float64_sub(float64_mul(body.position[axis], scaling.per_length), anchor.axis[axis]));
  const float mass = real ? to_float(float64_mul(body.mass, scaling.per_mass)) : 0;
  add_part(sums, offset, mass);
  return quad(offset[0], offset[1], offset[2], mass);
}

FUNCTION Cell centred_leaf(const CentreSums* sums, uint count, Vector anchor, Scaling scaling, float* shift) {
  Float64 place[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis)
    place[axis] = float64_sub(anchor.axis[axis], float64_mul(scaling.origin.axis[axis], scaling.per_length));
  return centred_cell(sums, count, place, shift);
}

// Returns the point as an offset from the centre. The multipole's first term keeps the greatest squared distance.
FUNCTION Quad add_point(float* multipole, Quad point, const float* shift) {
  const float to_centre[3] = {shift[0] - point.x, shift[1] - point.y, shift[2] - point.z};
  add_body_to_multipole(multipole, point.w, to_centre);
  multipole[0] = larger(multipole[0], length2_of(to_centre));
  return quad(-to_centre[0], -to_centre[1], -to_centre[2], point.w);
}

KERNEL(summarise_leaves, GLOBAL const Body* bodies, Scaling scaling, TREE_PARAMETERS) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  const uint first = first_body[leaf];
  const uint end = first_body[leaf + 1];
  const Vector anchor = anchor_at(bodies[rows[first]], scaling);
  CentreSums sums = {{0}};
  for (uint i = first; i < end; ++i) points[i] = add_body(&sums, bodies[rows[i]], anchor, scaling, true);
  float shift[3];
  Cell cell = centred_leaf(&sums, end - first, anchor, scaling, shift);
  float multipole[kMultipoleTerms] = {0};
  for (uint i = first; i < end; ++i) {
    fetch_ahead(bodies + rows[least(i + kLeafBodies, first_body[leaves] - 1)]);
    points[i] = add_point(multipole, points[i], shift);
  }
  cell.centre.w = square_root(multipole[0]);
  store_cell(&tree, leaf, cell, multipole);
}

CONSTANT(kLanesInLeaf, 8);
CONSTANT(kBodiesInLane, kLeafBodies / kLanesInLeaf);

FUNCTION void show_values(const float* values, int count, LOCAL float* shown) {
  sync_warp();
  UNROLL
  for (int k = 0; k < kMultipoleTerms; ++k) {
    if (k < count) shown[k * kWarp + lane_index()] = values[k];
  }
  sync_warp();
}

// Over the lanes of a leaf: the sum of their k-th values, or the greatest.
FUNCTION float pool_value(LOCAL const float* shown, uint k, bool most) {
  LOCAL const float* parts = shown + k * kWarp + lane_index() / kLanesInLeaf * kLanesInLeaf;
  float value = parts[0];
  UNROLL
  for (int i = 1; i < kLanesInLeaf; ++i) value = most ? larger(value, parts[i]) : value + parts[i];
  return value;
}

// The same for a GPU, whose neighbouring lanes must read neighbouring bodies. Spare lanes take the anchor, without
// mass.
GROUP_KERNEL(summarise_leaves_in_warps, kWarp, kResidentWarps, GLOBAL const Body* bodies, Scaling scaling,
             TREE_PARAMETERS) {
  SHARED float shown[kMultipoleTerms * kWarp] ALIGNED(16);
  const TreeView tree = TREE_VIEW;
  const uint index = (group_index() * kWarp + lane_index()) / kLanesInLeaf;
  const uint leaf = least(index, leaves - 1);
  const uint first = first_body[leaf];
  const uint count = first_body[leaf + 1] - first;
  const uint own = lane_index() % kLanesInLeaf;
  const Vector anchor = anchor_at(bodies[rows[first]], scaling);
  CentreSums sums = {{0}};
  Quad held[kBodiesInLane];
  UNROLL
  for (uint k = 0; k < kBodiesInLane; ++k) {
    const uint i = k * kLanesInLeaf + own;
    held[k] = add_body(&sums, bodies[rows[first + (i < count ? i : 0)]], anchor, scaling, i < count);
  }
  show_values(sums.values, kCentreSums, shown);
  UNROLL
  for (int k = 0; k < kCentreSums; ++k) sums.values[k] = pool_value(shown, k, false);
  float shift[3];
  Cell cell = centred_leaf(&sums, count, anchor, scaling, shift);
  float multipole[kMultipoleTerms] = {0};
  UNROLL
  for (uint k = 0; k < kBodiesInLane; ++k) {
    const Quad point = add_point(multipole, held[k], shift);
    if (k * kLanesInLeaf + own < count && index < leaves) points[first + k * kLanesInLeaf + own] = point;
  }
  show_values(multipole, kMultipoleTerms, shown);
  if (index >= leaves || 4 * own >= kMultipoleTerms) return;
  if (own == 0) {
    cell.centre.w = square_root(pool_value(shown, 0, true));
    tree.cells[leaf] = cell;
  } else {
    *quad_of_moments(&tree, leaf, (int)own - 1) =
        quad(pool_value(shown, 4 * own, false), pool_value(shown, 4 * own + 1, false),
             pool_value(shown, 4 * own + 2, false), pool_value(shown, 4 * own + 3, false));
  }
}

// Needs the tree level below.
KERNEL(summarise_parents, uint first, TREE_PARAMETERS) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint begin = first_child[first + i];
  const uint end = first_child[first + i + 1];
  const Cell anchor = cells[begin];
  CentreSums sums = {{0}};
  float offset[3];
  UNROLL_BY(4)
  for (uint child = begin; child < end; ++child) {
    offset_between(offset, anchor, cells[child]);
    add_part(&sums, offset, cells[child].rest.w);
  }
  const Float64 place[3] = {float64_add(to_float64(anchor.centre.x), to_float64(anchor.rest.x)),
                            float64_add(to_float64(anchor.centre.y), to_float64(anchor.rest.y)),
                            float64_add(to_float64(anchor.centre.z), to_float64(anchor.rest.z))};
  Cell cell = centred_cell(&sums, end - begin, place, offset);

  float multipole[kMultipoleTerms] = {0};
  UNROLL_BY(4)
  for (uint child = begin; child < end; ++child) {
    const Cell part = cells[child];
    float part_multipole[kMultipoleTerms];
    load_multipole(part_multipole, &tree, child, part.rest.w);
    offset_between(offset, part, cell);
    add_child_to_multipole(multipole, part_multipole, offset);
    cell.centre.w = larger(cell.centre.w, square_root(length2_of(offset)) + part.centre.w);
  }
  store_cell(&tree, first + i, cell, multipole);
}

END_SHARED
