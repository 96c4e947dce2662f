// What a rank sends the others of its tree. Lengths are the tree's, counted from the origin of the pass's frame, which
// lies at `middle` on each axis.
#pragma once

#include "sim/modules/gravity/multipole/ghosts.inl"

BEGIN_SHARED

CONSTANT(kMostTakers, 64);
CONSTANT(kGhostsOfCell, 6);

FUNCTION void find_centre_of(float* centre, Cell cell, Middle middle) {
  centre[0] = (cell.centre.x - middle.centre) + (cell.rest.x - middle.rest);
  centre[1] = (cell.centre.y - middle.centre) + (cell.rest.y - middle.rest);
  centre[2] = (cell.centre.z - middle.centre) + (cell.rest.z - middle.rest);
}

FUNCTION void enclose(Region* region, const float* low, const float* high) {
  for (int axis = 0; axis < 3; ++axis) {
    region->low[axis] = -larger(-region->low[axis], -low[axis]);
    region->high[axis] = larger(region->high[axis], high[axis]);
  }
}

// Needs the tree level below.
KERNEL(bound_cells, TREE_PARAMETERS, uint first, Middle middle, GLOBAL Region* regions) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint cell = first + i;
  Region region = {{1e38F, 1e38F, 1e38F}, {-1e38F, -1e38F, -1e38F}, 0, 0};
  GLOBAL const uint* starts = cell < leaves ? first_body : first_child;
  for (uint part = starts[cell]; part < starts[cell + 1]; ++part) {
    if (cell < leaves) {
      float place[3];
      find_centre_of(place, cell_of_body(&tree, cell, part), middle);
      enclose(&region, place, place);
    } else {
      const Region child = regions[part];
      enclose(&region, child.low, child.high);
    }
  }
  regions[cell] = region;
}

// What is left of a variance bounds a column's entry, which keeps rounding from blowing up a flat cell.
FUNCTION float cholesky_entry(float covariance, float pivot, float variance) {
  const float bound = square_root(larger(0, variance));
  return pivot > 0 ? -larger(-bound, -larger(-bound, covariance / pivot)) : 0;
}

// Three vectors whose outer products add up to the covariance of a cell's mass. Its ghosts lie sqrt(3) times each
// to either side of its centre.
FUNCTION void find_arms(float* arms, const float* multipole) {
  const float per_mass = multipole[0] > 1e-30F ? 1 / multipole[0] : 0;
  const float yy = 2 * per_mass * multipole[term2(1, 1)];
  const float zz = 2 * per_mass * multipole[term2(2, 2)];
  arms[0] = square_root(larger(0, 2 * per_mass * multipole[term2(0, 0)]));
  arms[1] = cholesky_entry(per_mass * multipole[term2(0, 1)], arms[0], yy);
  arms[2] = cholesky_entry(per_mass * multipole[term2(0, 2)], arms[0], zz);
  arms[3] = arms[6] = arms[7] = 0;
  arms[4] = square_root(larger(0, yy - arms[1] * arms[1]));
  arms[5] = cholesky_entry(per_mass * multipole[term2(1, 2)] - arms[1] * arms[2], arms[4], zz - arms[2] * arms[2]);
  arms[8] = square_root(larger(0, zz - arms[2] * arms[2] - arms[5] * arms[5]));
}

// A cell as others see it. Its ghosts have its mass and quadrupole, so they err by its octupole and by what follows.
STRUCT(Offer) {
  float centre[3];
  float mass;
  float radius;  // that holds the ghosts too
  float third;   // those two errors, as shares of the acceleration at that radius
  float fourth;
  Soft soft;
};

FUNCTION Offer offer_of(const TreeView* tree, uint number, Middle middle, Soft soft) {
  const Cell cell = tree->cells[number];
  Offer offer = {{0, 0, 0}, cell.rest.w, 0, 0, 0, soft};
  find_centre_of(offer.centre, cell, middle);
  float multipole[kMultipoleTerms];
  load_multipole(multipole, tree, number, offer.mass);
  float arms[9];
  find_arms(arms, multipole);
  const float variance = length2_of(arms) + length2_of(arms + 3) + length2_of(arms + 6);
  const float longest2 = larger(length2_of(arms), larger(length2_of(arms + 3), length2_of(arms + 6)));
  offer.radius = larger(cell.centre.w, square_root(3 * longest2));
  const float per_radius = 1 / larger(offer.radius, 1e-12F);
  float skew2 = 0;
  UNROLL
  for (int k = terms_below(3); k < kMultipoleTerms; ++k) {
    const float share = multipole[k] / offer.mass * per_radius * per_radius * per_radius;
    skew2 += share * share;
  }
  offer.third = 24 * square_root(skew2);
  offer.fourth = 2 * variance * per_radius * per_radius;
  return offer;
}

FUNCTION bool suffices_for(Region region, const Offer* offer, WalkSettings settings) {
  float gap2 = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const float middle = 0.5F * (region.low[axis] + region.high[axis]);
    const float reach = 0.5F * (region.high[axis] - region.low[axis]);
    float offset = offer->centre[axis] - middle;
    if (settings.is_periodic) offset -= settings.box * rint(offset * settings.per_box);
    const float rounding = 3e-7F * (fabs(offer->centre[axis]) + fabs(middle) + reach);
    const float gap = larger(0, fabs(offset) - reach - rounding);
    gap2 += gap * gap;
  }
  const float allowed = region.allowed_error;
  if (settings.is_periodic &&
      is_cut_off(square_root(gap2) - offer->radius, offer->mass, allowed, settings.cut.per_cutoff))
    return true;
  const float softened2 = gap2 + softening2_of(0, offer->soft.middle - offer->soft.range, settings);
  const float inverse = inverse_sqrt(softened2);
  const float angle = offer->radius * inverse;
  const float error =
      offer->mass * inverse * inverse * (angle * angle * angle) * (offer->third + offer->fourth * angle);
  return angle < 0.8F && error <= allowed * (1 - angle) && offer->radius * settings.cut.per_cutoff < 0.5F &&
         softenings_agree(offer->soft.range, allowed, offer->mass, softened2, settings.tolerance);
}

FUNCTION bool suffices_for_rank(GLOBAL const Region* regions, uint count, const Offer* offer, WalkSettings settings) {
  for (uint i = 0; i < count;) {
    const Region region = regions[i];
    const bool suffices = suffices_for(region, offer, settings);
    if (!suffices && region.next == i + 1) return false;
    i = suffices ? region.next : i + 1;
  }
  return true;
}

// Needs the tree level above. `starts` says where each taker's regions begin.
KERNEL(choose_ghosts, TREE_PARAMETERS, uint first, Middle middle, WalkSettings settings, GLOBAL const Soft* softs,
       GLOBAL const Region* regions, GLOBAL const uint* starts, ulong all, GLOBAL Takers* takers) {
  TAKE_ITEM(i);
  const TreeView tree = TREE_VIEW;
  const uint cell = first + i;
  const ulong asking = cell == root ? all : takers[parents[cell]].opened;
  ulong whole = asking;
  if (asking != 0 && bodies_in(&tree, cell) <= kGhostsOfCell) {
    whole = 0;
  } else if (asking != 0 && cells[cell].rest.w > 0) {
    const Offer offer = offer_of(&tree, cell, middle, soft_of(softs, cell, settings));
    for (ulong left = asking; left != 0; left &= left - 1) {
      const uint taker = trailing_zeros(left);
      if (!suffices_for_rank(regions + starts[taker], starts[taker + 1] - starts[taker], &offer, settings))
        whole ^= (ulong)1 << taker;
    }
  }
  const Takers own = {whole, asking ^ whole};
  takers[cell] = own;
}

// How many tree levels start a cell where a leaf starts.
FUNCTION uint tree_levels_at_leaf(const TreeView* tree, uint leaf) {
  uint tree_levels = 0;
  for (uint cell = leaf; cell <= tree->root && tree->first_body[cell] == tree->first_body[leaf];
       cell = tree->parents[cell])
    ++tree_levels;
  return tree_levels;
}

// What a leaf gives one taker: its bodies, or the ghosts of a cell that starts with it, which keeps the tree's order.
// Returns that cell, or one past the root.
FUNCTION uint cell_for(const TreeView* tree, GLOBAL const Takers* takers, ulong taker, uint leaf) {
  uint cell = leaf;
  while (cell <= tree->root && ((takers[cell].whole | takers[cell].opened) & taker) == 0) {
    const uint parent = tree->parents[cell];
    cell = parent <= tree->root && tree->first_child[parent] == cell ? parent : tree->root + 1;
  }
  return cell;
}

// Ready for a scan.
KERNEL(count_ghosts, TREE_PARAMETERS, GLOBAL const Takers* takers, ulong taker, GLOBAL uint* counts) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  const uint cell = leaf < leaves ? cell_for(&tree, takers, taker, leaf) : root + 1;
  counts[leaf] = cell > root ? 0 : (takers[cell].whole & taker) != 0 ? kGhostsOfCell : bodies_in(&tree, leaf);
}

// From the tree's coordinates back to the source's.
STRUCT(Unscaling) {
  Vector origin;
  Float64 length;
  Float64 mass;
};

FUNCTION void stand_in_for(const TreeView* tree, uint cell, Unscaling units, GLOBAL Body* ghosts) {
  const Cell own = tree->cells[cell];
  const float centre[3] = {own.centre.x, own.centre.y, own.centre.z};
  const float rest[3] = {own.rest.x, own.rest.y, own.rest.z};
  float multipole[kMultipoleTerms];
  load_multipole(multipole, tree, cell, own.rest.w);
  float arms[9];
  find_arms(arms, multipole);
  Body ghost;
  ghost.mass = float64_mul(units.mass, to_float64(own.rest.w / kGhostsOfCell));
  for (int k = 0; k < kGhostsOfCell; ++k) {
    for (int axis = 0; axis < 3; ++axis) {
      const float offset = rest[axis] + (k % 2 == 0 ? 1.7320508F : -1.7320508F) * arms[k / 2 * 3 + axis];
      ghost.position[axis] =
          float64_add(units.origin.axis[axis],
                      float64_mul(units.length, float64_add(to_float64(centre[axis]), to_float64(offset))));
    }
    ghosts[k] = ghost;
  }
}

// `firsts` are the counts, scanned.
KERNEL(make_ghosts, TREE_PARAMETERS, Unscaling units, GLOBAL const Soft* softs, GLOBAL const Body* bodies,
       GLOBAL const Float64* softenings, GLOBAL const Takers* takers, ulong taker, GLOBAL const uint* firsts,
       GLOBAL Body* ghosts, GLOBAL Float64* ghost_softenings, GLOBAL uchar* starts) {
  TAKE_ITEM(leaf);
  const TreeView tree = TREE_VIEW;
  const uint first = firsts[leaf];
  const uint count = firsts[leaf + 1] - first;
  if (count == 0) return;
  const uint cell = cell_for(&tree, takers, taker, leaf);
  const bool is_whole = (takers[cell].whole & taker) != 0;
  if (is_whole) stand_in_for(&tree, cell, units, ghosts + first);
  for (uint i = 0; i < count; ++i) {
    const uint row = is_whole ? 0 : rows[first_body[leaf] + i];
    if (!is_whole) ghosts[first + i] = bodies[row];
    starts[first + i] = (uchar)(i == 0 ? tree_levels_at_leaf(&tree, leaf) : 0);
    if (!softenings) continue;
    ghost_softenings[first + i] =
        is_whole ? float64_mul(units.length, to_float64(square_root(2 * softs[cell].middle))) : softenings[row];
  }
}

KERNEL(flag_first_rows, uint count, GLOBAL uint* flags) {
  TAKE_ITEM(row);
  flags[row] = row < count ? 1 : 0;
}

END_SHARED
