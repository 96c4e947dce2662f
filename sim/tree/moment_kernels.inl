// The upward pass: each cell's centre, radius and multipole.
#pragma once

#include "sim/tree/cells.inl"

BEGIN_SHARED

// Finds a centre of mass as an offset from an anchor among the parts. Parts that coincide give exactly their place.
STRUCT(CentreSums) {
  float weighted[3];
  float plain[3];
  float mass;
};

FUNCTION void add_part(CentreSums* sums, const float* offset, float mass) {
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    sums->weighted[axis] += mass * offset[axis];
    sums->plain[axis] += offset[axis];
  }
  sums->mass += mass;
}

// Leaves the centre's offset from the anchor in `shift`.
FUNCTION Cell centred_cell(const CentreSums* sums, uint parts, const Wide* anchor, float* shift) {
  float rounded[3];
  float rest[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    shift[axis] = sums->mass > 0 ? sums->weighted[axis] / sums->mass : sums->plain[axis] / (float)parts;
    const Wide centre = wide_add(anchor[axis], to_wide(shift[axis]));
    rounded[axis] = to_float(centre);
    rest[axis] = to_float(wide_sub(centre, to_wide(rounded[axis])));
  }
  const Cell cell = {quad(rounded[0], rounded[1], rounded[2], 0), quad(rest[0], rest[1], rest[2], sums->mass)};
  return cell;
}

FUNCTION void store_cell(const TreeView* tree, uint number, Cell cell, const float* multipole) {
  tree->cells[number] = cell;
  UNROLL
  for (int k = kFirstQuadrupole; k < kMultipoleTerms; k += 4) {
    tree->moments[number].quads[k / 4 - 1] = quad(multipole[k], multipole[k + 1], multipole[k + 2], multipole[k + 3]);
  }
}

KERNEL(summarise_leaves, GLOBAL const Body* bodies, Scaling scaling, TREE_PARAMETERS) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  const uint first = first_body[leaf];
  const uint end = first_body[leaf + 1];
  const Body anchor = bodies[rows[first]];
  CentreSums sums = {{0, 0, 0}, {0, 0, 0}, 0};
  for (uint i = first; i < end; ++i) {
    const Body body = bodies[rows[i]];
    float offset[3];
    UNROLL
    for (int axis = 0; axis < 3; ++axis)
      offset[axis] = to_float(scaled(body.position[axis], anchor.position[axis], scaling.per_length));
    const float mass = to_float(wide_mul(body.mass, scaling.per_mass));
    add_part(&sums, offset, mass);
    points[i] = quad(offset[0], offset[1], offset[2], mass);
  }
  Wide place[3];
  UNROLL
  for (int axis = 0; axis < 3; ++axis)
    place[axis] = scaled(anchor.position[axis], scaling.origin.axis[axis], scaling.per_length);
  float shift[3];
  Cell cell = centred_cell(&sums, end - first, place, shift);

  float multipole[kMultipoleTerms] = {0};
  float radius2 = 0;
  for (uint i = first; i < end; ++i) {
    const Quad point = points[i];
    const float to_centre[3] = {shift[0] - point.x, shift[1] - point.y, shift[2] - point.z};
    add_body_to_multipole(multipole, point.w, to_centre);
    radius2 = larger(radius2, length2_of(to_centre));
    points[i] = quad(-to_centre[0], -to_centre[1], -to_centre[2], point.w);
  }
  cell.centre.w = square_root(radius2);
  store_cell(&tree, leaf, cell, multipole);
}

// Needs the plane below.
KERNEL(summarise_parents, uint first, TREE_PARAMETERS) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint begin = first_child[first + i];
  const uint end = first_child[first + i + 1];
  const Cell anchor = cells[begin];
  CentreSums sums = {{0, 0, 0}, {0, 0, 0}, 0};
  float offset[3];
  for (uint child = begin; child < end; ++child) {
    offset_between(offset, anchor, cells[child]);
    add_part(&sums, offset, cells[child].rest.w);
  }
  const Wide place[3] = {wide_add(to_wide(anchor.centre.x), to_wide(anchor.rest.x)),
                         wide_add(to_wide(anchor.centre.y), to_wide(anchor.rest.y)),
                         wide_add(to_wide(anchor.centre.z), to_wide(anchor.rest.z))};
  Cell cell = centred_cell(&sums, end - begin, place, offset);

  float multipole[kMultipoleTerms] = {0};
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
