// The tree as kernels see it.
//
// Cells are numbered tree level after tree level, leaves first. Each tree level ends with a sentinel, so a cell's
// bodies and children end where those of the next number begin. Bodies are held relative to their leaf's centre, and
// centres as sums of two floats, so float32 arithmetic serves structure that is tiny beside the whole.
#pragma once

#include "sim/physics/physics.inl"
#include "sim/tree/keys.inl"

BEGIN_SHARED

STRUCT(Cell) {
  Quad centre;  // of mass; w is a radius that holds all its bodies
  Quad rest;    // w is the mass
};

// The terms from the quadrupole on.
STRUCT(Moments) { Quad quads[(kMultipoleTerms - kFirstQuadrupole) / 4]; };

// Here bodies are numbered in the order of their keys.
STRUCT(TreeView) {
  GLOBAL const uint* rows;  // of each body
  GLOBAL Quad* points;      // w is the mass
  GLOBAL uint* first_body;
  GLOBAL uint* first_child;
  GLOBAL uint* parents;
  GLOBAL Cell* cells;
  GLOBAL Moments* moments;
  uint leaves;
  uint root;
};

#define TREE_PARAMETERS                                                                            \
  GLOBAL const uint *rows, GLOBAL Quad *points, GLOBAL uint *first_body, GLOBAL uint *first_child, \
      GLOBAL uint *parents, GLOBAL Cell *cells, GLOBAL Moments *moments, uint leaves, uint root
#define TREE_VIEW \
  { rows, points, first_body, first_child, parents, cells, moments, leaves, root }

// A GPU's lanes load the same quad of neighbouring cells at once, so there each quad has a row of its own.
FUNCTION GLOBAL Quad* quad_of_moments(const TreeView* tree, uint cell, int k) {
#if defined(__OPENCL_VERSION__) || defined(__CUDACC__)
  return (GLOBAL Quad*)tree->moments + (k * (tree->root + 2) + cell);
#else
  return tree->moments[cell].quads + k;
#endif
}

FUNCTION uint bodies_in(const TreeView* tree, uint cell) { return tree->first_body[cell + 1] - tree->first_body[cell]; }

FUNCTION uint leaf_of(const TreeView* tree, uint body) {
  uint leaf = 0;
  for (uint step = 1U << (63 - leading_zeros(tree->leaves)); step > 0; step /= 2)
    leaf += leaf + step < tree->leaves && tree->first_body[leaf + step] <= body ? step : 0;
  return leaf;
}

// Not in the kernel that writes it.
FUNCTION Cell load_cell(const TreeView* tree, uint cell) {
  const Cell loaded = {load_constant(&tree->cells[cell].centre), load_constant(&tree->cells[cell].rest)};
  return loaded;
}

FUNCTION void offset_between(float* offset, Cell from, Cell to) {
  offset[0] = (to.centre.x - from.centre.x) + (to.rest.x - from.rest.x);
  offset[1] = (to.centre.y - from.centre.y) + (to.rest.y - from.rest.y);
  offset[2] = (to.centre.z - from.centre.z) + (to.rest.z - from.rest.z);
}

FUNCTION float length2_of(const float* offset) {
  return offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
}

FUNCTION Quad moved_by(Quad point, const float* offset) {
  return quad(point.x + offset[0], point.y + offset[1], point.z + offset[2], point.w);
}

// A body as a cell without radius or mass.
FUNCTION Cell cell_of_body(const TreeView* tree, uint leaf, uint body) {
  const Cell cell = tree->cells[leaf];
  const Quad point = tree->points[body];
  const Cell place = {quad(cell.centre.x, cell.centre.y, cell.centre.z, 0),
                      quad(cell.rest.x + point.x, cell.rest.y + point.y, cell.rest.z + point.z, 0)};
  return place;
}

FUNCTION void load_multipole(float* multipole, const TreeView* tree, uint cell, float mass) {
  multipole[0] = mass;
  UNROLL
  for (int k = kFirstQuadrupole; k < kMultipoleTerms; k += 4) {
    const Quad terms = load_constant(quad_of_moments(tree, cell, k / 4 - 1));
    multipole[k] = terms.x;
    multipole[k + 1] = terms.y;
    multipole[k + 2] = terms.z;
    multipole[k + 3] = terms.w;
  }
}

END_SHARED
